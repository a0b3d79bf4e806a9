"""Measures training on a large generated corpus, and on two ranks.

The text has WMT's size: sentences of about 24 words, drawn by Zipf's law from 500,000 made-up ones.
The model is recipes/multi30k/transformer.yaml. Times and memory are those of the whole process.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy

ROOT = Path(__file__).resolve().parents[2]
WORDS = 500_000
SMALL = 30_000
BLOCK = 10_000


def write_side(path: Path, lines: int, seed: int) -> None:
    random = numpy.random.default_rng(seed)
    syllables = [
        first + vowel + last for first in "bdfgklmnprstvw" for vowel in "aeiou" for last in ["", *"nrs"]
    ]
    # Frequent words are short.
    sizes = 1 + numpy.log10(numpy.arange(1, WORDS + 1)).astype(int) // 2
    picks = random.integers(len(syllables), size=(WORDS, 3)).tolist()
    words = ["".join(syllables[pick] for pick in row[:size]) for row, size in zip(picks, sizes, strict=True)]
    table = numpy.array([word + end for end in " \n" for word in words], dtype=object)
    lengths = numpy.random.default_rng(0)  # the same on both sides
    with path.open("w") as file:
        for done in range(0, lines, BLOCK):
            ends = numpy.cumsum(lengths.integers(4, 45, size=min(BLOCK, lines - done)))
            ids = (WORDS ** random.random(ends[-1])).astype(int) - 1
            ids[ends - 1] += WORDS
            file.write("".join(table[ids].tolist()))


@dataclass
class Run:
    seconds: float
    megabytes: float
    tokens_per_second: float


def train(args: argparse.Namespace, corpus: Path, updates: int, threads: int, ranks: int = 1) -> Run:
    settings = [f"data.train.source={corpus}.en", f"data.train.target={corpus}.de", "data.test=none"]
    settings += ["data.valid={hold_out: 10}", "decoding.max_length=5", f"training.updates={updates}"]
    launcher = ["mpirun", "--allow-run-as-root", "-n", str(ranks)] if ranks > 1 else []
    with tempfile.TemporaryDirectory() as run, tempfile.TemporaryFile("w+") as errors:
        command = [*launcher, str(args.tolk), "train", str(ROOT / "recipes/multi30k/transformer.yaml")]
        command += ["--out", run, f"--threads={threads}", *(f"--set={setting}" for setting in settings)]
        began = time.perf_counter()
        status = subprocess.call(command, stderr=errors)
        seconds = time.perf_counter() - began
        if status != 0:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
        end = json.loads((Path(run) / "metrics.jsonl").read_text().splitlines()[-1])
    return Run(seconds, end["peak_memory_mb"], end["target_tokens_per_second"])


def compare_speeds(title: str, rounds: list[tuple[Run, Run]]) -> None:
    first = statistics.median(one.tokens_per_second for one, _ in rounds)
    second = statistics.median(other.tokens_per_second for _, other in rounds)
    ratios = sorted(one.tokens_per_second / other.tokens_per_second for one, other in rounds)
    spread = f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
    print(f"| {title} | {first:,.0f} against {second:,.0f} tokens a second: {spread} |", flush=True)


def time_an_update(args: argparse.Namespace, recipe: str, corpus: Path) -> None:
    """Parts an update's time into that for each token and the rest, by a large batch and a tiny one."""
    points = []
    for batch in (4000, 1):
        settings = [f"data.train.source={corpus}.en", f"data.train.target={corpus}.de", "data.test=none"]
        settings += ["data.valid=none", "training.updates=3", "training.log_updates=1"]
        with tempfile.TemporaryDirectory() as run:
            command = [str(args.tolk), "train", str(ROOT / f"recipes/{recipe}.yaml"), "--out", run]
            command += [f"--threads={args.threads}", f"--set=training.batch_tokens={batch}"]
            command += [f"--set={setting}" for setting in settings]
            subprocess.run(command, check=True, capture_output=True)
            first, _, last, end = map(json.loads, (Path(run) / "metrics.jsonl").read_text().splitlines())
        points.append([(last[key] - first[key]) / 2 for key in ("target_tokens", "train_seconds")])
    (many, slow), (few, fast) = points
    rate = (many - few) / (slow - fast)
    times = f"{rate:,.0f} tokens a second and {fast - few / rate:.3f} s more"
    print(f"| An update of `{recipe}` | {times}, for {4 * end['parameters'] / 1e6:.1f} MB of gradient |")


def measure(args: argparse.Namespace, folder: Path) -> None:
    os.environ["XDG_CACHE_HOME"] = str(folder)
    large, small = folder / "large", folder / "small"
    for corpus, lines in ((large, args.pairs), (small, SMALL)):
        for seed, side in enumerate((".en", ".de"), 1):
            write_side(corpus.with_suffix(side), lines, seed)
    megabytes = sum(file.stat().st_size for file in folder.glob("large.*")) / 2**20
    print(f"| {args.pairs:,} pairs, {megabytes:,.0f} MB of text | Measured |\n|---|---|")
    for start in ("First", "Second"):
        run = train(args, large, 1, args.threads)
        measured = f"{run.seconds:.1f} s, {run.megabytes:,.0f} MB"
        print(f"| {start} start, with one update | {measured} |", flush=True)
    turns = range(args.rounds)
    rounds = [(train(args, large, 25, args.threads), train(args, small, 25, args.threads)) for _ in turns]
    compare_speeds(f"Against {SMALL:,} pairs", rounds)
    rounds = [(train(args, large, 20, 1, 2), train(args, large, 20, 1)) for _ in turns]
    compare_speeds("Two ranks of one thread against one", rounds)
    for recipe in ("multi30k/transformer", "wmt14/transformer-base"):
        time_an_update(args, recipe, small)


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--pairs", type=int, default=5_000_000)
    cli.add_argument("--rounds", type=int, default=3)
    cli.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    cli.add_argument("--tolk", type=Path, default=ROOT / "build/tolk")
    args = cli.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(args, Path(folder))


if __name__ == "__main__":
    main()
