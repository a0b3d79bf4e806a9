"""The keyword arguments of a translation. Each is the flag of `tolk translate` that has its name."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from tolk import _native
from tolk._arguments import Path, listed


class ScoreOptions(TypedDict, total=False):
    from_: str | None  # `from` is a keyword of Python
    to: str | None
    prefix: str | None
    batch_tokens: int | None


class SearchOptions(ScoreOptions, total=False):
    beam: int | None
    length_penalty: float | None
    max_length: int | None
    no_repeat_ngram: int | None
    split_sentences: bool | None
    protect: bool
    keep: str | Sequence[str] | None
    glossary: Path | Mapping[str, str] | None
    memory: Path | Sequence[Path] | None
    encoding: str | None
    shortlist: bool
    sample: bool
    mbr: int | None
    temperature: float | None
    top_k: int | None
    top_p: float | None
    epsilon: float | None
    seed: int | None


class LineOptions(SearchOptions, total=False):
    n_best: int
    tokens: bool
    alignment: bool


class DocumentOptions(SearchOptions, total=False):
    columns: str | Sequence[str] | None
    redo: bool


class FileOptions(DocumentOptions, total=False):
    input_format: str | None
    overwrite: bool
    review: Path | None
    exclude: str | Sequence[str] | None


def _native_field(name: str, value: Any) -> tuple[str, Any]:
    if name == "glossary" and isinstance(value, Mapping):
        return "terms", list(value.items())
    return name, listed(value) if name in ("keep", "memory", "columns", "exclude") else value


def read_options(
    options: Mapping[str, Any], allowed: type
) -> tuple[_native.TranslationSettings, _native.DocumentSettings]:
    """Sets each option on those of the two that have it. `allowed` is one of the classes above."""
    both = _native.TranslationSettings(), _native.DocumentSettings()
    types = allowed.__annotations__
    for name, value in options.items():
        if name not in types:
            meant = difflib.get_close_matches(name, types, n=1)
            advice = f"Did you mean {meant[0]}?" if meant else f"There are: {', '.join(types)}"
            raise TypeError(f"this call has no option {name}. {advice}")
        field, native = _native_field(name, value)
        try:
            for settings in both:
                if value is not None and hasattr(settings, field):
                    setattr(settings, field, native)
        except TypeError:
            wanted = types[name].__name__ if isinstance(types[name], type) else types[name]
            raise TypeError(f"{name} must be {wanted}, not {value!r:.60}") from None
    return both
