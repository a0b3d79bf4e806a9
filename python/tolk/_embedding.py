from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from tolk import _native
from tolk._arguments import Path, Precision, encoded

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray


class Encoder:
    """A BERT model that turns texts into vectors. Threads may share one."""

    def __init__(
        self, model: Path, *, precision: Precision | None = None, threads: int | None = None
    ) -> None:
        self._model = _native.EmbeddingModel(model, threads or 0, precision or "")

    @property
    def dim(self) -> int:
        return self._model.dim()

    def embed(
        self,
        texts: Iterable[str],
        *,
        pooling: Literal["cls", "mean"] | None = None,
        normalize: bool | None = None,
        truncate: bool = False,
    ) -> NDArray[numpy.float32]:
        """A row for each text, as `tolk embed` gives it. A blank text gets zeros.

        `pooling` and `normalize` default to the model's own. A text that is too long for the model is an
        error, unless `truncate` lets its end go.
        """
        import numpy  # here, since it takes longer to load than all the rest

        matrix = self._model.embed(encoded(texts, "texts"), pooling or "", normalize, truncate)
        return numpy.frombuffer(matrix, numpy.float32).reshape(-1, self.dim)
