from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import AnyStr, Generic, Unpack, overload

from tolk import _native
from tolk._arguments import Path, Precision, encoded, listed
from tolk._options import DocumentOptions, FileOptions, LineOptions, ScoreOptions, read_options


@dataclass(frozen=True, slots=True)
class Flag:
    """A reason to doubt a translation."""

    name: str
    message: str
    line: int
    """Among the call's texts or in the document, from 1."""


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    score: float
    """The log-probability of its tokens and EOS, in nats."""
    rank_score: float = field(repr=False)
    """The same with the length penalty."""
    mean_score: float = field(repr=False)
    """The log-probability per token of its least likely sentence."""
    complete: bool = field(repr=False)
    """False if a length limit stopped it."""
    flags: list[Flag]


@dataclass(frozen=True, slots=True)
class Translation(Candidate):
    """The best candidate, with what a line of `tolk translate --format jsonl` adds to it."""

    alternatives: list[Candidate] = field(repr=False)
    """Up to `n_best` candidates, with this one first."""
    tokens: list[tuple[str, float]] = field(repr=False)
    """With tokens=True: each piece and its probability."""
    source_words: list[str] = field(repr=False)
    target_words: list[str] = field(repr=False)
    alignment: list[tuple[int, int]] = field(repr=False)
    """With alignment=True: pairs of places in `source_words` and `target_words`."""
    memory: str = field(repr=False)
    """The file of memory= that it comes from; empty if the model made it."""


@dataclass(frozen=True)
class Document(Generic[AnyStr]):
    text: AnyStr
    flags: list[Flag]


def _translation(line: "_native._Line") -> Translation:
    candidates = [(*one[:5], [Flag(*flag) for flag in one[5]]) for one in line[0]]
    return Translation(*candidates[0], [Candidate(*one) for one in candidates], *line[1:])


class Translator:
    """A model folder or a run, or a list of them as an ensemble. Threads may share one.

    `threads` is how many each call computes on; by default, all cores.
    """

    def __init__(
        self, model: Path | Iterable[Path], *, precision: Precision | None = None, threads: int | None = None
    ) -> None:
        paths: list[Path] = listed(model)
        self._model = _native.TranslationModel(paths, threads or 0, precision or "")

    @property
    def language_pairs(self) -> list[tuple[str, str]]:
        """The source and target languages that the model records, with its default first."""
        return self._model.language_pairs()

    @overload
    def translate(self, texts: str, **options: Unpack[LineOptions]) -> Translation: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, texts: Iterable[str], **options: Unpack[LineOptions]) -> list[Translation]: ...

    def translate(
        self, texts: str | Iterable[str], **options: Unpack[LineOptions]
    ) -> Translation | list[Translation]:
        """Translates each text as `tolk translate` does a line. A call with many is faster than many calls.

        The options are that command's flags, such as beam=4, n_best=3, to="fr" or glossary={"dog": "Hund"}.
        """
        if isinstance(texts, str):
            return self.translate([texts], **options)[0]
        settings, _ = read_options(options, LineOptions)
        return [_translation(line) for line in self._model.translate(encoded(texts, "texts"), settings)]

    def translate_document(
        self, content: AnyStr, input_format: str, **options: Unpack[DocumentOptions]
    ) -> Document[AnyStr]:
        """Translates the text of a document, such as "html", "markdown", "json" or "po", and keeps the rest.

        Bytes come back as bytes, in the document's own encoding.
        """
        settings, document = read_options(options, DocumentOptions)
        document.input_format = input_format
        if isinstance(content, bytes):
            translated, flags = self._model.translate_document(content, document, settings)
            return Document(translated, [Flag(*flag) for flag in flags])
        document.encoding = "UTF-8"
        translated, flags = self._model.translate_document(
            encoded([content], "content")[0], document, settings
        )
        return Document(translated.decode(), [Flag(*flag) for flag in flags])

    def translate_file(self, input: Path, output: Path, **options: Unpack[FileOptions]) -> None:
        """As `tolk translate -i INPUT -o OUTPUT`, for a document or a folder of them. Flags are logged."""
        settings, document = read_options(options, FileOptions)
        self._model.translate_file(input, output, document, settings)

    def score(
        self, sources: Iterable[str], targets: Iterable[str], **options: Unpack[ScoreOptions]
    ) -> list[float]:
        """For each pair, log p(target | source) in nats, as `tolk score` gives it."""
        settings, _ = read_options(options, ScoreOptions)
        return self._model.score(encoded(sources, "sources"), encoded(targets, "targets"), settings)
