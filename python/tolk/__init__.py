"""Trains, runs and compares translation models on ordinary CPUs.

    tolk.train("my.yaml", out="runs/mine", set={"training.minutes": 5}, on_event=print)
    tolk.Translator("runs/mine", precision="int8").translate(["A dog runs."], beam=4)[0].text

Calls release the GIL and stop on Ctrl-C. Progress and warnings go to the logger "tolk".
"""

import atexit
import logging
import os

from tolk import _native
from tolk._embedding import Encoder
from tolk._evaluation import Score, evaluate
from tolk._models import RunResult, import_model, train
from tolk._native import Error, UsageError
from tolk._translation import Candidate, Document, Flag, Translation, Translator

__all__ = [
    "Candidate",
    "Document",
    "Encoder",
    "Error",
    "Flag",
    "RunResult",
    "Score",
    "Translation",
    "Translator",
    "UsageError",
    "evaluate",
    "import_model",
    "train",
]
__version__ = _native.version()


def _log(line: str) -> None:
    level = logging.WARNING if line.startswith("warning: ") else logging.INFO
    logging.getLogger("tolk").log(level, "%s", line.removeprefix("warning: "))


_native.set_log(_log)
atexit.register(_native.set_log, None)
atexit.register(_native.end_calls)
os.register_at_fork(after_in_child=_native.forget_calls)
