"""The two ways to a model: training and importing."""

import json
import os
import pathlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tolk import _native
from tolk._arguments import Path, listed


@dataclass(frozen=True, slots=True)
class RunResult:
    finished: bool
    """If not, `should_stop` stopped it, and the same call resumes it."""
    updates: int


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise TypeError(f"a recipe cannot hold {value!r}")


def _assignment(key: str, value: object) -> bytes:
    """As for `tolk train --set`, whose values are YAML, of which JSON is a part."""
    text = "none" if value is None else json.dumps(value, ensure_ascii=False, default=_plain)
    return os.fsencode(f"{key}={text}")


def train(
    recipe: Path,
    out: Path,
    *,
    set: Mapping[str, object] | None = None,
    threads: int | None = None,
    on_event: Callable[[dict[str, Any]], object] | None = None,
    should_stop: Callable[[int], bool] | None = None,
) -> RunResult:
    """Starts the run in the folder `out`, or resumes it, as `tolk train` does.

    `set` changes keys of the recipe, such as {"training.minutes": 5}. `on_event` gets each event that is
    added to metrics.jsonl. `should_stop` is asked before each update, with the number made so far.
    Ctrl-C, or an exception in a callback, is raised once a checkpoint is saved.
    """
    if not isinstance(set, Mapping | None):
        raise TypeError('set must be a dict, such as {"training.minutes": 5}')

    def report(line: str) -> None:
        if on_event is not None:
            on_event(json.loads(line))

    assignments = [_assignment(key, value) for key, value in (set or {}).items()]
    return RunResult(*_native.train(recipe, out, assignments, threads or 0, report, should_stop))


def import_model(
    source: Path,
    out: Path,
    *,
    prefix: str = "",
    revision: str | None = None,
    without: Iterable[str] = (),
    languages: tuple[str, str] | None = None,
    vocabulary: Path | Iterable[Path] = (),
) -> pathlib.Path:
    """Makes the model folder `out` from a pretrained model, as `tolk import` does, and returns it.

    `source` is a folder, Marian's .npz file, or a name on the Hugging Face hub. `languages` are the source
    and the target of a .npz, or the default direction of M2M-100 or NLLB-200.
    """
    _native.import_model(
        os.fsencode(source), out, prefix, revision, listed(without), languages, listed(vocabulary)
    )
    return pathlib.Path(out)
