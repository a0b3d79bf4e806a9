"""Measures what many threads, a busy machine and frozen weights cost.

many    Trains the Multi30k Transformer with 2 and with 64 threads that wait passively. On few cores this
        cannot show a speed-up, but it counts the processor time and the memory.
busy    Trains a tiny model, and translates one sentence at a time, with one thread and with two, while other
        processes fill every core.
frozen  Fine-tunes one decoder layer of t5-small, which is 7% of it.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHORT = ["data.test=none", "data.valid={hold_out: 10}", "decoding.max_length=5"]
TINY = [f"model.{side}.{key}" for side in ("encoder", "decoder") for key in ("dim=16", "ffn=32", "layers=1")]


@dataclass
class Run:
    update_seconds: float
    cpu_seconds: float
    megabytes: float
    checkpoint_megabytes: float


def train(args: argparse.Namespace, recipe: str, threads: int, settings: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as run, tempfile.TemporaryFile("w+") as errors:
        command = [args.tolk, "train", ROOT / "recipes" / recipe, "--out", run, f"--threads={threads}"]
        process = subprocess.Popen([*command, *(f"--set={one}" for one in settings)], stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        errors.seek(0)
        if status != 0:
            sys.exit(errors.read())
        end = json.loads(Path(run, "metrics.jsonl").read_text().splitlines()[-1])
        checkpoint = max(Path(run, "checkpoints").glob("update-*")).stat().st_size
    return Run(
        end["train_seconds"], usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, checkpoint / 2**20
    )


def many(args: argparse.Namespace) -> None:
    os.environ["OMP_WAIT_POLICY"] = "passive"
    for threads in (2, 64):
        # The difference of two runs leaves out the set-up.
        short, long = (
            train(args, "multi30k/transformer.yaml", threads, [*args.data, f"training.updates={updates}"])
            for updates in (2, 42)
        )
        cost = (long.cpu_seconds - short.cpu_seconds) / 40
        print(f"{threads} threads: {cost:.3f} CPU seconds an update, {long.megabytes:.0f} MB")
    del os.environ["OMP_WAIT_POLICY"]


@contextmanager
def cores_filled() -> Iterator[None]:
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def latency(args: argparse.Namespace, threads: int) -> float:
    """Mean seconds for a sentence, which is sent once the one before is back."""
    command = [args.tolk, "translate", args.t5, "--precision=int8", "--beam=4", f"--threads={threads}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin and process.stdout
        times = []
        for _ in range(16):
            began = time.perf_counter()
            print("A man in a blue shirt is cleaning a window.", file=process.stdin, flush=True)
            process.stdout.readline()
            times.append(time.perf_counter() - began)
    return statistics.mean(times[1:])


def busy(args: argparse.Namespace) -> None:
    settings = [
        *TINY,
        "training.updates=300",
        "training.batch_tokens=500",
        "data.valid=none",
        "data.test=none",
    ]
    works: dict[str, Callable[[int], float]] = {
        "300 updates of a tiny model": lambda threads: (
            train(args, "toy/transformer.yaml", threads, settings).update_seconds
        ),
        "a sentence of t5-small": lambda threads: latency(args, threads),
    }
    with cores_filled():
        for name, work in works.items():
            rounds = [(work(1), work(2)) for _ in range(args.rounds)]
            one, two = (statistics.median(times) for times in zip(*rounds, strict=True))
            print(f"{name}: {one:.3f} s with one thread, {two:.3f} s with two, ratio {two / one:.2f}")


def frozen(args: argparse.Namespace) -> None:
    parts = ["embeddings", "encoder", *(f"decoder.layer.{layer}" for layer in range(5))]
    settings = [
        *args.data,
        f"model.from={args.t5}",
        f"training.freeze=[{', '.join(parts)}]",
        "training.updates=3",
    ]
    for threads, more in ((1, []), (2, []), (2, ["training.micro_batch_tokens=128"])):
        run = train(args, "multi30k/finetune.yaml", threads, [*settings, *more])
        print(
            f"--threads {threads} {' '.join(more)}: {run.megabytes:.0f} MB, "
            f"a checkpoint of {run.checkpoint_megabytes:.0f} MB, {run.update_seconds / 3:.2f} s an update"
        )


def main() -> None:
    parts = {"many": many, "busy": busy, "frozen": frozen}
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("t5", type=Path, help="t5-small, imported with its prefix for German")
    cli.add_argument("--only", choices=parts)
    cli.add_argument(
        "--data", type=Path, default=ROOT / "data/multi30k", help="where Multi30k is, or is downloaded to"
    )
    cli.add_argument("--rounds", type=int, default=5)
    cli.add_argument("--tolk", type=Path, default=ROOT / "build/tolk")
    args = cli.parse_args()
    args.data = [f"data.dir={args.data}", *SHORT]
    for name, part in parts.items():
        if args.only in (None, name):
            part(args)


if __name__ == "__main__":
    main()
