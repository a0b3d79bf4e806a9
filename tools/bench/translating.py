"""Translates and embeds with tolk and its peers in turn, and compares speed, quality and peak memory.

The text is Multi30k's test2016. Each peer first gets the settings that are fastest on the validation set;
tolk runs with its defaults. Models and the peers' settings are kept in the work folder.
"""

import argparse
import gzip
import json
import os
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
import sacrebleu
import sentencepiece
import tokenizers
from inference_engines import Engine, Mode, Result
from inference_models import LIMIT, Model, prepare, tolk

ROOT = Path(__file__).resolve().parents[2]
PEER_NAMES = {"ctranslate2": "CTranslate2", "onnxruntime": "ONNX Runtime"}
BACKENDS = {
    "default": {},
    "MKL": {"CT2_USE_MKL": "1"},
    "packed MKL": {"CT2_USE_MKL": "1", "CT2_USE_EXPERIMENTAL_PACKED_GEMM": "1", "CT2_PACKED_GEMM": "1"},
}
LINES: dict[Mode, int] = {"batch": 1000, "latency": 100, "start": 1}
TUNING_LINES: dict[Mode, int] = {"batch": 256, "latency": 20, "start": 1}


@dataclass
class Work:
    model: Model
    precision: str
    beam: int  # 0 embeds
    mode: Mode = "batch"
    on_one_thread_too: bool = False

    def __str__(self) -> str:
        search = {0: "embedding", 1: "greedy"}.get(self.beam, f"beam {self.beam}")
        return f"{self.mode}, {self.model.name}, {self.precision}, {search}"


def all_work(base: Model, small: Model, bert: Model) -> list[Work]:
    precisions, beams, models = ("int8", "fp32"), (4, 1), (base, small)
    work = [Work(m, p, b, "batch", (p, b) == ("int8", 4)) for m in models for p in precisions for b in beams]
    work += [Work(bert, p, 0) for p in precisions]
    work += [Work(m, "int8", b, "latency") for m in models for b in beams]
    return work + [Work(base, p, 4, "start") for p in precisions]


def our_engine(work: Work, program: Path, threads: int) -> Engine:
    command = [
        str(program),
        "translate" if work.beam else "embed",
        str(work.model.path("tolk", work.precision)),
    ]
    search = [f"--beam={work.beam}", f"--max-length={LIMIT}", "--split-sentences=never", "--protect=never"]
    return Engine("tolk", [*command, f"--threads={threads}", *(search if work.beam else ["--pooling=mean"])])


def peer_engine(work: Work, peer: str, settings: dict[str, Any]) -> Engine:
    inter, intra = settings["threads"]
    job = {"engine": peer, "model": str(work.model.path(peer, work.precision)), "beam": work.beam}
    job |= {"pieces": str(work.model.pieces), "prefix": work.model.prefix, "limit": LIMIT}
    job |= {"type": work.precision.replace("fp", "float"), "batch": settings["batch"]}
    job |= {"threads": {"inter_threads": inter, "intra_threads": intra}}
    command = [sys.executable, str(Path(__file__).with_name("inference_peer.py")), json.dumps(job)]
    described = f"{inter} × {intra} threads, batch {settings['batch']}, {settings['backend']}"
    return Engine(PEER_NAMES[peer], command, described, BACKENDS[settings["backend"]], is_peer=True)


def best_settings(work: Work, peer: str, threads: int, lines: list[str]) -> dict[str, Any]:
    """Tries the values of one setting after another, and keeps one that wins by more than the noise."""
    batched = work.mode == "batch"
    choices: dict[str, list[Any]] = {
        "backend": list(BACKENDS) if peer == "ctranslate2" else ["default"],
        "threads": [[threads, 1], [1, threads]] if batched else [[1, threads], [1, 1]],
        "batch": [32, 8, 16, 64, 128] if batched else [1],
    }

    def seconds(settings: dict[str, Any]) -> float:
        """The best of as many tries as fit into a few seconds."""
        tries: list[float] = []
        while sum(tries) < 2 and len(tries) < 3:
            tries.append(peer_engine(work, peer, settings).measure(work.mode, lines).seconds)
        return min(tries)

    best = {key: values[0] for key, values in choices.items()}
    least = seconds(best)
    for key, values in choices.items():
        for trial in [best | {key: value} for value in values[1:]]:
            if (taken := seconds(trial)) < 0.95 * least:
                best, least = trial, taken
    return best


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.sources, self.references, self.tuning = (
            gzip.decompress((args.data / f"{name}.gz").read_bytes()).decode().splitlines()
            for name in ("test_2016_flickr.en", "test_2016_flickr.de", "val.en")
        )
        self.settings_file = args.work / f"settings-{args.threads}.json"
        self.settings = json.loads(self.settings_file.read_text()) if self.settings_file.exists() else {}
        limits = [args.tolk.parent / "tools/bench/bench_limits", str(args.threads)]
        self.limits: dict[str, float] = json.loads(subprocess.check_output(limits))

    def tuned_peer(self, work: Work, peer: str) -> Engine:
        if (key := f"{peer}: {work}") not in self.settings:
            print(f"Tuning {key}", file=sys.stderr)
            lines = self.tuning if work.model.name == "small" and work.mode == "batch" else None
            lines = lines or self.tuning[: TUNING_LINES[work.mode]]
            self.settings[key] = best_settings(work, peer, self.args.threads, lines)
            self.settings_file.write_text(json.dumps(self.settings, indent=1))
        return peer_engine(work, peer, self.settings[key])

    def quality(self, work: Work, engine: Engine, answers: list[str]) -> str:
        """BLEU, or the mean cosine between a vector and tolk's in fp32."""
        if work.mode == "start":
            return ""
        if work.beam:
            return f"{sacrebleu.corpus_bleu(answers, [self.references[: len(answers)]]).score:.2f}"
        exact = our_engine(Work(work.model, "fp32", 0), self.args.tolk, self.args.threads)
        truth = vectors(exact, exact.measure("batch", self.sources[:100]).answers)
        return f"{(vectors(engine, answers[:100]) * truth).sum(1).mean():.4f}"

    def share_of_limit(self, work: Work, lines: list[str], answers: list[str], seconds: float) -> str:
        """Counts only the products with weights that the output needs, so it errs on the low side."""
        if work.mode == "start":
            return ""
        per_token, per_step = work.model.weights_used()
        if work.beam:
            pieces = sentencepiece.SentencePieceProcessor(str(work.model.pieces))
            tokens = [len(pieces.encode(work.model.prefix + line)) + 1 for line in lines]
            steps = [len(pieces.encode(answer)) + 1 for answer in answers]
        else:
            tokenizer = tokenizers.Tokenizer.from_file(str(work.model.pieces))
            tokens, steps = [len(tokenizer.encode(line)) for line in lines], [0] * len(lines)
        rows = (numpy.array(steps) - 1) * work.beam + 1
        arithmetic = 2 * (numpy.array(tokens) * per_token + rows * per_step) / self.limits[work.precision]
        if work.mode == "batch":
            return f"{arithmetic.sum() / seconds:.0%} of peak"
        # A lone sentence reads all weights at each step, which the small model finds in the cache.
        reading = numpy.median(per_token + numpy.array(steps) * per_step) / self.limits["bandwidth"]
        if work.model.name == "small" or reading < numpy.median(arithmetic):
            return f"{numpy.median(arithmetic) / seconds:.0%} of peak"
        return f"{reading / seconds:.0%} of bandwidth"

    def run(self, work: Work) -> None:
        peers = [self.tuned_peer(work, peer) for peer in list(PEER_NAMES)[: 1 if work.beam else 2]]
        engines = [our_engine(work, self.args.tolk, self.args.threads), *peers]
        if work.on_one_thread_too:
            engines.append(our_engine(work, self.args.tolk, 1))
            engines[-1].name += " on one thread"
        lines = self.sources[: LINES[work.mode]]
        count = self.args.rounds * (3 if work.mode == "start" or work.model.name == "small" else 1)
        rounds = [[engine.measure(work.mode, lines) for engine in engines] for _ in range(count)]
        ours, *others = (list(results) for results in zip(*rounds, strict=True))
        our_quality = self.quality(work, engines[0], ours[0].answers)
        share = self.share_of_limit(work, lines, ours[0].answers, median_seconds(ours))
        for engine, theirs in zip(engines[1:], others, strict=True):
            quality = self.quality(work, engine, theirs[0].answers)
            cells = [str(work), engine.name, speed(work, ours), speed(work, theirs)]
            cells += [f"**{median_seconds(theirs) / median_seconds(ours):.2f}**", share]
            cells += [f"{our_quality} / {quality}" if quality else ""]
            cells += [" / ".join(f"{max(one.megabytes for one in side):,.0f}" for side in (ours, theirs))]
            print(f"| {' | '.join(cells)} | {engine.settings} |", flush=True)


def median_seconds(results: list[Result]) -> float:
    return statistics.median(result.seconds for result in results)


def speed(work: Work, results: list[Result]) -> str:
    batched = work.mode == "batch"
    figures = [len(one.answers) / one.seconds if batched else one.seconds * 1e3 for one in results]
    digits = 0 if min(figures) >= 100 else 1
    median, least, most = (f"{f(figures):,.{digits}f}" for f in (statistics.median, min, max))
    return f"{median}{'/s' if batched else ' ms'} ({least}–{most})"


def vectors(engine: Engine, answers: list[str]) -> Any:
    """Of unit length."""
    if engine.is_peer:
        rows = numpy.array([numpy.frombuffer(bytes.fromhex(answer), numpy.float32) for answer in answers])
    else:
        rows = numpy.array([json.loads(answer)["vector"] for answer in answers])
    return rows / numpy.linalg.norm(rows, axis=1, keepdims=True)


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--data", type=Path, default=ROOT / "data/multi30k", help="folder of val.en.gz")
    cli.add_argument("--base", default="google-t5/t5-small", help="a T5 or Marian model, English to German")
    cli.add_argument("--prefix", default="translate English to German: ", help="of the base model")
    cli.add_argument(
        "--small", type=Path, default=ROOT / "runs/multi30k-transformer-post", help="is trained if missing"
    )
    cli.add_argument("--bert", default="google-bert/bert-base-uncased")
    cli.add_argument(
        "--only", default="", help="a regular expression for the first column, such as 'latency'"
    )
    cli.add_argument("--rounds", type=int, default=3, help="three times as many where they are short")
    cli.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    cli.add_argument("--tolk", type=Path, default=ROOT / "build/tolk")
    cli.add_argument("--work", type=Path, default=ROOT / "runs/bench")
    args = cli.parse_args()

    if not (args.small / "model").exists():  # which also downloads the text
        recipe = ROOT / "recipes/multi30k/transformer-post.yaml"
        tolk(args.tolk, "train", recipe, "--out", args.small, f"--set=data.dir={args.data}")
    base = Model("base", args.work / "base", args.prefix)
    small, bert = Model("small", args.work / "small"), Model("BERT", args.work / "bert")
    chosen = [work for work in all_work(base, small, bert) if re.search(args.only, str(work))]
    for model, source in ((base, args.base), (small, str(args.small)), (bert, args.bert)):
        if any(work.model is model for work in chosen):
            prepare(model, source, args.tolk)

    bench = Bench(args)
    giga = {name: limit / 1e9 for name, limit in bench.limits.items()}
    print(
        "Limits: {fp32:.0f} GFLOP/s in fp32, {int8:.0f} GOP/s in int8, {bandwidth:.0f} GB/s\n".format(**giga)
    )
    print(
        "| Work | Peer | tolk | The peer | Lead | tolk's share | BLEU or cosine | Peak MB | Peer's settings |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|---|")
    for work in chosen:
        bench.run(work)


if __name__ == "__main__":
    main()
