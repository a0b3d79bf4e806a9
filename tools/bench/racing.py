"""Trains with tolk's quickest recipe and with the PyTorch yardstick, each until 30 BLEU on Multi30k.

Both are scored greedily on the validation set. The yardstick follows its schedule for eight epochs, is scored
after each, and stops once it is there.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECIPE = ROOT / "recipes/multi30k/transformer-quick.yaml"
GOAL = 30


def timed(command: list[str]) -> tuple[str, float]:
    began = time.perf_counter()
    return subprocess.check_output(command, text=True), time.perf_counter() - began


def run_tolk(seed: int, args: argparse.Namespace) -> float:
    settings = [f"data.dir={args.data}", "training.evaluate_test=false", f"training.seed={seed}"]
    settings.append("training.precision=fp32")  # as the peer has
    with tempfile.TemporaryDirectory() as run:
        command = [str(args.tolk), "train", str(RECIPE), "--out", run]
        _, whole = timed([*command, f"--threads={args.threads}", *(f"--set={one}" for one in settings)])
        events = [json.loads(line) for line in (Path(run) / "metrics.jsonl").read_text().splitlines()]
    last = [event for event in events if event["event"] == "validation"][-1]
    return report(f"tolk, seed {seed}", last["epoch"], last["bleu"], last["train_seconds"], whole)


def run_peer(args: argparse.Namespace) -> float:
    command = [sys.executable, str(args.peer), str(args.data), "--epochs=8", "--test=val", f"--until={GOAL}"]
    output, whole = timed([*command, f"--threads={args.threads}", *(["--compile"] if args.compile else [])])
    print(output, file=sys.stderr)
    last = json.loads(output.splitlines()[-1])
    return report("PyTorch", last["epoch"], last["greedy_bleu"], last["train_seconds"], whole)


def report(trainer: str, epochs: float, bleu: float, seconds: float, whole: float) -> float:
    """Prints a row of the table, and returns the seconds that it took to reach the goal."""
    print(f"| {trainer} | {epochs:.1f} | {bleu:.1f} | {seconds:.0f} | {whole:.0f} |", flush=True)
    if bleu < GOAL:
        sys.exit(f"{trainer} did not reach {GOAL} BLEU.")
    return seconds


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--data", type=Path, default=ROOT / "data/multi30k", help="folder of train.en.gz")
    cli.add_argument("--compile", action="store_true", help="give the yardstick torch.compile")
    cli.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    cli.add_argument("--tolk", type=Path, default=ROOT / "build/tolk")
    cli.add_argument("--peer", type=Path, default=ROOT / "tools/bench/torch_baseline.py")
    args = cli.parse_args()

    print("| Trainer | Epochs | BLEU | Seconds of updates | Seconds in all |")
    print("|---|--:|--:|--:|--:|")
    # One of our runs on each side of the peer's, in case the machine's speed drifts.
    before, peer, after = run_tolk(1, args), run_peer(args), run_tolk(2, args)
    print(f"| ratio | | | **{2 * peer / (before + after):.1f}** | |")


if __name__ == "__main__":
    main()
