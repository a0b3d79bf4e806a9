"""Turns users' arguments into what the native module takes."""

from collections.abc import Iterable, Mapping, Set
from os import PathLike
from typing import Literal, TypeVar

Path = str | PathLike[str]
Precision = Literal["fp32", "bf16", "int8"]
Item = TypeVar("Item")


def encoded(texts: Iterable[str], name: str) -> list[bytes]:
    """A lone surrogate is passed on, for tolk to refuse with its place."""
    if isinstance(texts, str | bytes | Mapping | Set) or not isinstance(texts, Iterable):
        raise TypeError(f"{name} must be a list of strings, not {type(texts).__name__}")
    result = []
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"{name}[{index}] must be a string, not {text!r:.60}")
        result.append(text.encode("utf-8", "surrogatepass"))
    return result


def listed(value: Item | Iterable[Item]) -> list[Item]:
    """One string or path stands for a list of one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
