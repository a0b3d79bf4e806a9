"""Trains the same models with tolk and with PyTorch, in turn, and compares speed and peak memory.

Both sides have the same shapes, vocabulary size, batch size, optimiser (AdamW), dropout, precision (fp32)
and threads. Speed counts the updates alone; memory is the peak of the whole process.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# What makes the peer's model equal to each recipe's.
PEER_FLAGS = {
    "transformer": ["--arch", "transformer", "--dim", "128", "--layers", "4", "--ffn", "256"],
    "lstm": ["--arch", "lstm", "--dim", "256", "--layers", "2"],
}


@dataclass
class Result:
    tokens_per_second: float
    megabytes: float
    parameters: int


def measure(command: list[str], report: Path | None = None) -> Result:
    """Runs a trainer that ends its report, or else its output, with a line of JSON."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
        end = json.loads((report.read_text() if report else output.read()).splitlines()[-1])
    return Result(end["target_tokens_per_second"], usage.ru_maxrss / 1024, end["parameters"])


def run_tolk(model: str, args: argparse.Namespace) -> Result:
    settings = [f"data.dir={args.data}", "data.valid=none", "data.test=none", "model.dropout=0.1"]
    settings += ["training.batch_tokens=2000", f"training.minutes={args.seconds / 60}"]
    with tempfile.TemporaryDirectory() as run:
        command = [str(args.tolk), "train", str(ROOT / f"recipes/multi30k/{model}.yaml"), "--out", run]
        command += ["--threads", str(args.threads), *(f"--set={setting}" for setting in settings)]
        return measure(command, Path(run) / "metrics.jsonl")


def run_peer(model: str, args: argparse.Namespace) -> Result:
    command = [sys.executable, str(args.peer), str(args.data), *PEER_FLAGS[model], "--dropout", "0.1"]
    command += ["--tokens", "2000", "--seconds", str(args.seconds), "--threads", str(args.threads)]
    return measure(command)


def summarise(model: str, side: str, results: list[Result]) -> Result:
    """Prints a row of the table, and returns the median speed and the highest peak."""
    speeds = [result.tokens_per_second for result in results]
    summary = Result(statistics.median(speeds), max(r.megabytes for r in results), results[0].parameters)
    speed = f"{summary.tokens_per_second:,.0f} ({min(speeds):,.0f} to {max(speeds):,.0f})"
    print(f"| {model} | {side} | {summary.parameters:,} | {speed} | {summary.megabytes:,.0f} |")
    return summary


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--data", type=Path, default=ROOT / "data/multi30k", help="folder of train.en.gz")
    cli.add_argument("--seconds", type=float, default=15, help="of training, in each round")
    cli.add_argument("--rounds", type=int, default=3)
    cli.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    cli.add_argument("--tolk", type=Path, default=ROOT / "build/tolk")
    cli.add_argument("--peer", type=Path, default=ROOT / "tools/bench/torch_baseline.py")
    args = cli.parse_args()

    print("| Model | Trainer | Parameters | Target tokens a second: median (range) | Peak MB |")
    print("|---|---|---|---|---|")
    for model in PEER_FLAGS:
        # tolk goes first, since it downloads the data if that is missing.
        rounds = [(run_tolk(model, args), run_peer(model, args)) for _ in range(args.rounds)]
        ours = summarise(model, "tolk", [pair[0] for pair in rounds])
        peer = summarise(model, "PyTorch", [pair[1] for pair in rounds])
        speed, memory = ours.tokens_per_second / peer.tokens_per_second, ours.megabytes / peer.megabytes
        print(f"| {model} | ratio | | **{speed:.2f}** | **{memory:.2f}** |", flush=True)


if __name__ == "__main__":
    main()
