"""Times the Multi30k recipe of each mixer against the Transformer's, on one thread.

Each trains for a few seconds, in turn. The time of a decoder's step comes from Transformers that differ in
the decoder's mixer alone. Untrained, they never end a sentence early, so all take the same steps.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MIXERS = ["attention", "lstm", "gru", "sru", "ssru", "mingru", "conv"]
RECIPES = ["transformer", *(f"mixer-{mixer}" for mixer in MIXERS), "decoder-only"]
LINES = 32
STEPS = (1, 31, 201)


def train(args: argparse.Namespace, recipe: str, run: Path, settings: list[str]) -> dict[str, float]:
    settings = [f"data.dir={args.data}", "data.valid=none", "data.test=none", *settings]
    command = [args.tolk, "train", ROOT / f"recipes/multi30k/{recipe}.yaml", "--out", run, "--threads=1"]
    subprocess.run([*command, *(f"--set={one}" for one in settings)], check=True, capture_output=True)
    end: dict[str, float] = json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])
    return end


def seconds_for(args: argparse.Namespace, model: Path, steps: int) -> float:
    command = [args.tolk, "translate", model, "--threads=1", "--beam=4", "--protect=never", "--format=jsonl"]
    command += [f"--max-length={steps}"]
    text = "A man in a blue shirt is cleaning a window.\n" * LINES
    began = time.perf_counter()
    output = subprocess.run(command, input=text, text=True, check=True, capture_output=True).stdout
    seconds = time.perf_counter() - began
    assert not json.loads(output.splitlines()[0])["complete"], "the model ended its sentence"
    return seconds


def time_training(args: argparse.Namespace, folder: Path) -> None:
    ends: dict[str, list[dict[str, float]]] = {recipe: [] for recipe in RECIPES}
    for turn in range(args.rounds):
        for recipe in RECIPES:
            ends[recipe].append(train(args, recipe, folder / f"{recipe}-{turn}", ["training.updates=6"]))
    print("| Recipe | Parameters | Target tokens a second |\n|---|--:|--:|")
    for recipe, runs in ends.items():
        speed = statistics.median(run["target_tokens_per_second"] for run in runs)
        print(f"| {recipe} | {runs[0]['parameters']:,} | {speed:,.0f} |")


def time_steps(args: argparse.Namespace, folder: Path) -> None:
    print(f"\n| Decoder | ms a step for {LINES} × 4 hypotheses: the first 30 | the next 170 |\n|---|--:|--:|")
    for mixer in ("attention", "ssru"):
        settings = [
            f"model.decoder.mixer={mixer}",
            "training.updates=1",
            "training.learning_rate=0",
            "decoding.max_length_ratio=100",
        ]
        train(args, "transformer", folder / mixer, settings)
        one, short, long = (
            min(seconds_for(args, folder / mixer, steps) for _ in range(args.rounds)) for steps in STEPS
        )
        print(f"| {mixer} | {1000 * (short - one) / 30:.2f} | {1000 * (long - short) / 170:.2f} |")


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("--data", type=Path, default=ROOT / "data/multi30k", help="Multi30k, or its download")
    cli.add_argument("--rounds", type=int, default=3)
    cli.add_argument("--tolk", type=Path, default=ROOT / "build/tolk")
    args = cli.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        time_training(args, Path(folder))
        time_steps(args, Path(folder))


if __name__ == "__main__":
    main()
