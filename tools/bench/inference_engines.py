"""Runs tolk or a peer as a process that answers lines, and times it from outside."""

import fcntl
import json
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

# All lines in one request; one at a time, for the median; or from the start to the first answer.
Mode = Literal["batch", "latency", "start"]


def resident_megabytes(process: Path) -> float:
    """The most memory that it has held, mapped files included."""
    return int((process / "status").read_text().split("VmHWM:")[1].split()[0]) / 1024


@dataclass
class Result:
    seconds: float
    megabytes: float
    answers: list[str]


@dataclass
class Engine:
    name: str
    command: list[str]
    settings: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    is_peer: bool = False

    def measure(self, mode: Mode, lines: list[str]) -> Result:
        """A peer's time leaves out Python's start and imports, and its memory the interpreter and NumPy."""
        pipe = subprocess.PIPE
        start = time.perf_counter()
        with subprocess.Popen(
            self.command, stdin=pipe, stdout=pipe, env=os.environ | self.environment
        ) as run:
            requests, replies = run.stdin, run.stdout
            assert requests and replies
            fcntl.fcntl(requests, fcntl.F_SETPIPE_SZ, 1 << 20)  # a request arrives whole

            def ask(texts: list[str]) -> tuple[float, list[bytes]]:
                request = json.dumps(texts) if self.is_peer else "\n".join(texts)
                asked = time.perf_counter()
                requests.write(f"{request}\n".encode())
                requests.flush()
                answers = [replies.readline() for _ in texts]
                if not answers[-1]:
                    sys.exit(f"{self.name} stopped: {' '.join(self.command)}")
                return time.perf_counter() - asked, answers

            interpreter = 0.0
            if self.is_peer:
                interpreter = float(replies.readline())
                start = time.perf_counter()
            answers = ask(lines[:1])[1]
            seconds = time.perf_counter() - start
            if mode == "batch":
                seconds, answers = ask(lines)
            elif mode == "latency":
                each = [ask([line]) for line in lines]
                seconds, answers = statistics.median(one[0] for one in each), [one[1][0] for one in each]
            megabytes = resident_megabytes(Path(f"/proc/{run.pid}")) - interpreter
        return Result(seconds, megabytes, [answer.decode().rstrip("\n") for answer in answers])
