from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from tolk import _native
from tolk._arguments import encoded, listed

Metric = Literal["bleu", "chrf", "chrf++", "ter"]


@dataclass(frozen=True, slots=True)
class Score:
    score: float
    signature: str
    """The settings, as sacreBLEU writes them."""
    interval: tuple[float, float] | None
    """Of 95% confidence, with `significance` or a `baseline`."""
    p_value: float | None
    """Of the paired bootstrap test against the `baseline`."""


def evaluate(
    hypotheses: Iterable[str],
    *references: Iterable[str],
    metrics: Metric | Iterable[Metric] = ("bleu", "chrf"),
    tokenize: Literal["13a", "intl", "zh", "char", "none"] = "13a",
    lowercase: bool = False,
    significance: bool = False,
    baseline: Iterable[str] | None = None,
) -> dict[str, Score]:
    """Scores translations as `tolk evaluate` and sacreBLEU do: evaluate(output, reference)["bleu"].score

    Each reference has a string for each hypothesis. `baseline` is another system's translations.
    """
    scores = _native.evaluate(
        encoded(hypotheses, "hypotheses"),
        [encoded(reference, f"references[{index}]") for index, reference in enumerate(references)],
        listed(metrics),
        tokenize,
        lowercase,
        significance,
        None if baseline is None else encoded(baseline, "baseline"),
    )
    return {score[0]: Score(*score[1:]) for score in scores}
