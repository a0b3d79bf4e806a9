"""Trains the same models with tolk and with PyTorch, in turn, and compares speed and peak memory.

Both sides have the same shapes, vocabulary size, batch size, optimiser (AdamW), dropout, precision
and threads. Speed counts the updates alone; memory is the peak of the whole process. With --compile PyTorch
runs both eagerly and compiled, and tolk is measured against the faster and against the smaller.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Shape:
    recipe: str
    dim: int
    layers: int
    ffn: int = 0

    def settings(self) -> list[str]:
        sizes = {"dim": self.dim, "layers": self.layers} | ({"ffn": self.ffn} if self.ffn else {})
        return [
            f"model.{side}.{key}={size}" for side in ("encoder", "decoder") for key, size in sizes.items()
        ]

    def peer_flags(self) -> list[str]:
        return [f"--arch={self.recipe}", f"--dim={self.dim}", f"--layers={self.layers}", f"--ffn={self.ffn}"]

    def flop_a_token(self) -> float:
        """Of the products with weights, forward and back, for a target token and its share of the source."""
        square = self.dim * self.dim
        # A Transformer's cross-attention has half of its weights on each side.
        side = self.layers * (6 * square + 2 * self.dim * self.ffn if self.ffn else 8 * square)
        return 6 * (side * (1 + SOURCE_SHARE) + self.dim * PIECES)


PIECES = 8000
SOURCE_SHARE = 0.968  # Multi30k's English pieces for each German one
SHAPES = {
    "transformer": Shape("transformer", 128, 4, 256),
    "lstm": Shape("lstm", 256, 2),
    "wide": Shape("transformer", 256, 3, 1024),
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


def run_tolk(shape: Shape, args: argparse.Namespace, threads: int) -> Result:
    settings = [f"data.dir={args.data}", "data.valid=none", "data.test=none", "model.dropout=0.1"]
    settings += ["training.batch_tokens=2000", f"training.minutes={args.seconds / 60}"]
    settings += ["training.optimizer=adamw", f"training.precision={args.precision}", *shape.settings()]
    with tempfile.TemporaryDirectory() as run:
        command = [str(args.tolk), "train", str(ROOT / f"recipes/multi30k/{shape.recipe}.yaml"), "--out", run]
        command += ["--threads", str(threads), *(f"--set={setting}" for setting in settings)]
        return measure(command, Path(run) / "metrics.jsonl")


def run_peer(shape: Shape, args: argparse.Namespace, *flags: str) -> Result:
    command = [sys.executable, str(args.peer), str(args.data), *shape.peer_flags(), "--dropout=0.1", *flags]
    command += ["--tokens", "2000", "--seconds", str(args.seconds), "--threads", str(args.threads)]
    return measure([*command, f"--precision={args.precision}"])


def summarise(model: str, trainer: str, results: list[Result], peak: float) -> Result:
    """Prints a row of the table, and returns the median speed and the highest peak of memory."""
    speeds = [result.tokens_per_second for result in results]
    summary = Result(statistics.median(speeds), max(r.megabytes for r in results), results[0].parameters)
    speed = f"{summary.tokens_per_second:,.0f} ({min(speeds):,.0f} to {max(speeds):,.0f})"
    share = summary.tokens_per_second * SHAPES[model].flop_a_token() / peak
    print(
        f"| {model} | {trainer} | {summary.parameters:,} | {speed} | {share:.0%} | {summary.megabytes:,.0f} |"
    )
    return summary


def compare(model: str, args: argparse.Namespace, peak: float) -> None:
    shape = SHAPES[model]
    # tolk goes first, since it downloads the data if that is missing.
    trainers = {
        "tolk": partial(run_tolk, shape, args, args.threads),
        "tolk, one thread": partial(run_tolk, shape, args, 1),
        "PyTorch": partial(run_peer, shape, args),
    }
    if args.compile:
        trainers["PyTorch, compiled"] = partial(run_peer, shape, args, "--compile")
    rounds = [{name: run() for name, run in trainers.items()} for _ in range(args.rounds)]
    ours, alone, *peers = (
        summarise(model, name, [one[name] for one in rounds], peak / (args.threads if "one" in name else 1))
        for name in trainers
    )
    speed = ours.tokens_per_second / max(peer.tokens_per_second for peer in peers)
    memory = ours.megabytes / min(peer.megabytes for peer in peers)
    print(f"| {model} | against PyTorch | | **{speed:.2f}** | | **{memory:.2f}** |")
    scaling = ours.tokens_per_second / alone.tokens_per_second
    print(f"| {model} | against one thread | | **{scaling:.2f}** | | |", flush=True)


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--models", nargs="+", choices=SHAPES, default=list(SHAPES))
    cli.add_argument("--data", type=Path, default=ROOT / "data/multi30k", help="folder of train.en.gz")
    cli.add_argument("--seconds", type=float, default=10, help="of training, in each round")
    cli.add_argument("--precision", choices=["fp32", "bf16"], default="fp32")
    cli.add_argument("--rounds", type=int, default=3)
    cli.add_argument(
        "--compile", action="store_true", help="try torch.compile too, which takes minutes a model"
    )
    cli.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    cli.add_argument("--tolk", type=Path, default=ROOT / "build/tolk")
    cli.add_argument("--peer", type=Path, default=ROOT / "tools/bench/torch_baseline.py")
    args = cli.parse_args()

    limits = [args.tolk.parent / "tools/bench/bench_limits", str(args.threads)]
    peak = json.loads(subprocess.check_output(limits))[args.precision]
    print(f"The peak on {args.threads} threads is {peak / 1e9:.0f} GFLOP/s.\n")
    print(
        "| Model | Trainer | Parameters | Target tokens a second: median (range) | Share of peak | Peak MB |"
    )
    print("|---|---|--:|--:|--:|--:|")
    for model in args.models:
        compare(model, args, peak)


if __name__ == "__main__":
    main()
