"""Translates NTREX's English with a model of Firefox's shape, on one core: tolk and pymarian in turn.

Both search greedily, with the same random weights and the same shortlist, and write as much as they read.
pymarian first gets the settings that are fastest on a part of the text.
"""

import argparse
import hashlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

import firefox_model as model
import pymarian
import sentencepiece

ROOT = Path(__file__).resolve().parents[2]
NTREX = "https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db/NTREX-128/newstest2019-src.eng.txt"
NTREX_SHA256 = "389e8f5796c66db4f646dfad33e1ec622d74767af5ef112b42a1f2cd814df3cc"
PIECES = "/google-t5/t5-small/resolve/main/spiece.model"

Engine = Callable[[list[str]], int]  # translates lines, and returns how many pieces it wrote


def download(url: str) -> bytes:
    with urllib.request.urlopen(url) as response:
        return bytes(response.read())


def read_text(file: Path | None) -> list[str]:
    text = file.read_bytes() if file else download(NTREX)
    if not file and hashlib.sha256(text).hexdigest() != NTREX_SHA256:
        raise SystemExit(f"{NTREX} has changed. Name a copy with --text.")
    return text.decode().splitlines()


def our_engine(program: Path, folder: Path, shortlist: str) -> Engine:
    """Each call starts the program and loads the model. Random weights would fail all protection."""
    command = [str(program), "translate", str(folder), "--beam=1", "--threads=1", f"--shortlist={shortlist}"]
    command += ["--protect=never", "--split-sentences=never", "--length-penalty=1", "--format=moses"]

    def translate(lines: list[str]) -> int:
        text = "".join(f"{line}\n" for line in lines)
        output = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
        # A line's last fields are its score, and that divided by its pieces and EOS.
        scores = [line.rsplit("F0=", 1)[1].split("|||") for line in output.splitlines()]
        return sum(round(float(score) / float(mean)) - 1 for score, mean in scores)

    return translate


def marian_engine(folder: Path, gemm: str, batch_words: int) -> Engine:
    """The model is loaded once, so its times leave that out. Its length factor counts the source's EOS."""
    weights = "intgemm8.bin" if gemm == "intgemm8" else f"model.npz --optimize --gemm-type {gemm}"
    translator = pymarian.Translator(
        f"--models {folder}/{weights} --vocabs {folder}/vocab.spm {folder}/vocab.spm --cpu-threads 1 --quiet "
        f"--shortlist {folder}/lex.s2t {model.LISTED} {model.LISTED} 0 --beam-size 1 --skip-cost "
        f"--mini-batch-words {batch_words} --mini-batch 1000 --maxi-batch 1000 --maxi-batch-sort src "
        "--max-length-factor 0.96 --no-spm-decode"
    )
    translator.translate(["The first call packs the weights."])
    return lambda lines: sum(len(line.split()) for line in translator.translate(lines))


def timed(engine: Engine, lines: list[str]) -> tuple[float, int]:
    began = time.perf_counter()
    written = engine(lines)
    return time.perf_counter() - began, written


def fastest_marian(folder: Path, lines: list[str]) -> tuple[str, Engine]:
    """Tries each kind of product, then other batch sizes with the best."""
    convert = ["convert", "-f", "model.npz", "-t", "intgemm8.bin", "--gemm-type", "intgemm8"]
    subprocess.run([sys.executable, "-m", "pymarian", *convert], cwd=folder, check=True, capture_output=True)
    seconds: dict[tuple[str, int], float] = {}

    def best_of(*settings: tuple[str, int]) -> tuple[str, int]:
        seconds.update({one: timed(marian_engine(folder, *one), lines)[0] for one in settings})
        return min(seconds, key=seconds.__getitem__)

    gemm, _ = best_of(("float32", 384), ("packed8", 384), ("intgemm8", 384))
    gemm, words = best_of((gemm, 128), (gemm, 1024))
    return f"pymarian, {gemm}, batches of {words}", marian_engine(folder, gemm, words)


def race(engines: dict[str, Engine], lines: list[str], rounds: int, read: int) -> dict[str, float]:
    """Prints the table, and returns each engine's median seconds."""
    results = [{name: timed(engine, lines) for name, engine in engines.items()} for _ in range(rounds)]
    medians = {name: statistics.median(result[name][0] for result in results) for name in engines}
    words = sum(len(line.split()) for line in lines)
    print(f"{len(lines):,} lines, {words:,} words, {read:,} pieces\n")
    print("| Engine | Source words a second | Range | Pieces written for each read | To pymarian |")
    print("|---|--:|--:|--:|--:|")
    for name, median in medians.items():
        speeds = [words / result[name][0] for result in results]
        cells = f"{words / median:,.0f} | {min(speeds):,.0f}–{max(speeds):,.0f}"
        lead = list(medians.values())[-1] / median
        print(f"| {name} | {cells} | {results[0][name][1] / read:.2f} | {lead:.2f} |")
    return medians


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--text", type=Path, help="a copy of newstest2019-src.eng.txt, in place of a download")
    cli.add_argument("--pieces", type=Path, help="a copy of t5-small's spiece.model, likewise")
    cli.add_argument("--rounds", type=int, default=3)
    cli.add_argument("--tolk", type=Path, default=ROOT / "build/tolk")
    args = cli.parse_args()

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    lines = read_text(args.text)
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
    proto = args.pieces.read_bytes() if args.pieces else download(hub + PIECES)
    pieces = sentencepiece.SentencePieceProcessor(model_proto=proto)
    sources = pieces.encode(lines)
    lengths = [len(ids) for ids in sources]
    shortlist = model.random_shortlist(len(pieces))
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        model.write_for_marian(folder, pieces, shortlist)
        model.convert_for_tolk(folder, args.tolk, shortlist)
        model.match_lengths(folder / "tolk-int8", lengths)
        engines = {
            "tolk, int8": our_engine(args.tolk, folder / "tolk-int8", "auto"),
            "tolk, int8, no shortlist": our_engine(args.tolk, folder / "tolk-int8", "never"),
        }
        engines.update([fastest_marian(folder, lines[::10])])
        seconds = race(engines, lines, args.rounds, sum(lengths))["tolk, int8"]

    listed = [model.LISTED + len(set(shortlist[[*ids, pieces.eos_id()]].flat)) for ids in sources]
    products = sum(
        (length + 1) * (model.products_per_token() + model.DIM * size)
        for length, size in zip(lengths, listed, strict=True)
    )
    limit = json.loads(subprocess.check_output([args.tolk.parent / "tools/bench/bench_limits", "1"]))["int8"]
    print(f"\nA sentence's shortlist has {statistics.mean(listed):,.0f} pieces on average.")
    print(f"tolk reaches {2 * products / seconds / limit:.0%} of the int8 limit, {limit / 1e9:,.0f} GOP/s.")


if __name__ == "__main__":
    main()
