"""The types of native.cpp."""

from collections.abc import Callable, Sequence
from os import PathLike

_Path = str | PathLike[str]
_Flag = tuple[str, str, int]
_Candidate = tuple[str, float, float, float, bool, list[_Flag]]
_Line = tuple[list[_Candidate], list[tuple[str, float]], list[str], list[str], list[tuple[int, int]], str]
_Score = tuple[str, float, str, tuple[float, float] | None, float | None]

class Error(Exception): ...
class UsageError(Error, ValueError): ...

# Their other fields are set by name, from the options that _options.py lists.
class TranslationSettings: ...

class DocumentSettings:
    input_format: str
    encoding: str

class TranslationModel:
    def __init__(self, paths: Sequence[_Path], threads: int, precision: str, /) -> None: ...
    def language_pairs(self) -> list[tuple[str, str]]: ...
    def translate(self, lines: list[bytes], settings: TranslationSettings, /) -> list[_Line]: ...
    def translate_document(
        self, content: bytes, document: DocumentSettings, settings: TranslationSettings, /
    ) -> tuple[bytes, list[_Flag]]: ...
    def translate_file(
        self, input: _Path, output: _Path, document: DocumentSettings, settings: TranslationSettings, /
    ) -> None: ...
    def score(
        self, sources: list[bytes], targets: list[bytes], settings: TranslationSettings, /
    ) -> list[float]: ...

class EmbeddingModel:
    def __init__(self, path: _Path, threads: int, precision: str, /) -> None: ...
    def dim(self) -> int: ...
    def embed(
        self, texts: list[bytes], pooling: str, normalize: bool | None, truncate: bool, /
    ) -> bytearray: ...

def version() -> str: ...
def set_log(sink: Callable[[str], None] | None, /) -> None: ...
def end_calls() -> None: ...
def forget_calls() -> None: ...
def evaluate(
    hypotheses: list[bytes],
    references: list[list[bytes]],
    metrics: list[str],
    tokenize: str,
    lowercase: bool,
    significance: bool,
    baseline: list[bytes] | None,
    /,
) -> list[_Score]: ...
def import_model(
    source: bytes,
    out: _Path,
    prefix: str,
    revision: str | None,
    without: list[str],
    languages: tuple[str, str] | None,
    vocabulary: list[_Path],
    /,
) -> None: ...
def train(
    recipe: _Path,
    out: _Path,
    set: list[bytes],
    threads: int,
    on_event: Callable[[str], None],
    should_stop: Callable[[int], bool] | None,
    /,
) -> tuple[bool, int]: ...
