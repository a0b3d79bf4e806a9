"""Fine-tunes MiniLM on the same Banking77 questions with tolk and with transformers, in turn.

Both make one pass in fp32 on the same threads, with AdamW, clipping, about 32 texts an update and the same
dropout. transformers gets batches sorted by length, so that it pads little, and fused attention and AdamW.
Speed counts the updates alone.
"""

import argparse
import csv
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import torch
import transformers

ROOT = Path(__file__).resolve().parents[2]
TEXTS_IN_A_BATCH = 32

Example = dict[str, str]


def tolk_seconds(folder: Path, batch_tokens: int, args: argparse.Namespace) -> float:
    settings = [f"model.from={folder / 'model'}", f"data.train.file={folder / 'train.csv'}"]
    settings += ["data.valid=none", "data.test=none", "training.epochs=1"]
    settings += [f"training.batch_tokens={batch_tokens}", "training.precision=fp32"]  # as the peer has
    with tempfile.TemporaryDirectory() as run:
        command = [str(args.tolk), "train", str(ROOT / "recipes/banking77/classify.yaml"), "--out", run]
        command += ["--threads", str(args.threads), *(f"--set={setting}" for setting in settings)]
        subprocess.run(command, check=True, capture_output=True)
        return float(json.loads((Path(run) / "metrics.jsonl").read_text().splitlines()[-1])["train_seconds"])


def peer_seconds(batches: list[dict[str, torch.Tensor]], classes: int, args: argparse.Namespace) -> float:
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        args.model, num_labels=classes, attention_probs_dropout_prob=0.0
    ).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-4, fused=True)
    start = time.perf_counter()
    for batch in batches:
        model(**batch).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
    return time.perf_counter() - start


def sorted_batches(examples: list[Example], labels: list[str], model: str) -> list[dict[str, torch.Tensor]]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    by_length = sorted(examples, key=lambda example: len(tokenizer.tokenize(example["text"])))
    batches = []
    for first in range(0, len(by_length), TEXTS_IN_A_BATCH):
        part = by_length[first : first + TEXTS_IN_A_BATCH]
        batch = dict(tokenizer([example["text"] for example in part], padding=True, return_tensors="pt"))
        batch["labels"] = torch.tensor([labels.index(example["category"]) for example in part])
        batches.append(batch)
    return batches


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--data", type=Path, default=ROOT / "data/banking77", help="folder of train.csv")
    cli.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2", help="a name or a folder")
    cli.add_argument("--texts", type=int, default=960, help="in each round")
    cli.add_argument("--rounds", type=int, default=3)
    cli.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    cli.add_argument("--tolk", type=Path, default=ROOT / "build/tolk")
    args = cli.parse_args()
    torch.set_num_threads(args.threads)
    transformers.logging.set_verbosity_error()

    with (args.data / "train.csv").open(newline="", encoding="utf-8") as file:
        examples = random.Random(1).sample(list(csv.DictReader(file)), args.texts)
    labels = sorted({example["category"] for example in examples})
    batches = sorted_batches(examples, labels, args.model)
    batch_tokens = sum(int(batch["attention_mask"].sum()) for batch in batches) // len(batches)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "train.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([examples[0].keys(), *(example.values() for example in examples)])
        subprocess.run([args.tolk, "import", args.model, "--out", folder / "model"], check=True)
        rounds = [
            (tolk_seconds(folder, batch_tokens, args), peer_seconds(batches, len(labels), args))
            for _ in range(args.rounds)
        ]

    print("| Trainer | Texts a second: median (range) |\n|---|---|")
    medians = []
    for side, trainer in enumerate(["tolk", "transformers"]):
        speeds = [args.texts / seconds[side] for seconds in rounds]
        medians.append(statistics.median(speeds))
        print(f"| {trainer} | {medians[-1]:.0f} ({min(speeds):.0f} to {max(speeds):.0f}) |")
    print(f"| ratio | **{medians[0] / medians[1]:.2f}** |")


if __name__ == "__main__":
    main()
