"""Trains small models with Marian, imports their .npz files, and compares ids, translations and scores."""

import argparse
import gzip
import io
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import sentencepiece

LONGEST = 40
# Firefox's students have the first's layers. The second is like OPUS-MT's own releases, with its .yml of ids.
MODELS = {
    "ssru": "--tied-embeddings-all --transformer-ffn-activation relu"
    " --transformer-decoder-autoreg rnn --dec-cell ssru",
    "attention": "--transformer-ffn-activation swish",
}


def run(*words: object, lines: Sequence[str] = (), folder: Path | None = None) -> list[str]:
    command = [str(word) for word in words]
    text = "".join(f"{line}\n" for line in lines).encode()
    done = subprocess.run(command, input=text, capture_output=True, cwd=folder)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr.decode()}")
    return done.stdout.decode().split("\n")[:-1]


def marian(folder: Path, arguments: str, lines: Sequence[str] = ()) -> list[str]:
    words = f"{arguments} --cpu-threads 1 --workspace 200 --quiet".split()
    return run(sys.executable, "-m", "pymarian", *words, lines=lines, folder=folder)


def learn_pieces(file: Path, lines: Sequence[str], size: int) -> sentencepiece.SentencePieceProcessor:
    """With Marian's ids for </s> and <unk>. It has no normalisation, whose table would take 240 KB."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        vocab_size=size,
        hard_vocab_limit=False,
        normalization_rule_name="identity",
        eos_id=0,
        unk_id=1,
        bos_id=-1,
        num_threads=1,
        minloglevel=2,
    )
    file.write_bytes(model.getvalue())
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


class MarianModel:
    """With a .spm vocabulary Marian cuts the text itself. With a .yml one it is given pieces."""

    def __init__(self, folder: Path, name: str, texts: tuple[list[str], list[str]], size: int) -> None:
        folder.mkdir(parents=True)
        self.folder, self.name = folder, name
        self.is_cut = name == "attention"
        if not self.is_cut:
            self.cutters = [learn_pieces(folder / "vocab.spm", texts[0] + texts[1], size)] * 2
            self.vocabularies = "vocab.spm vocab.spm"
            return
        files = (folder / "source.spm", folder / "target.spm")
        self.cutters = [learn_pieces(file, lines, size) for file, lines in zip(files, texts, strict=True)]
        pieces = {cutter.id_to_piece(index) for cutter in self.cutters for index in range(2, len(cutter))}
        self.ids = {piece: index for index, piece in enumerate(["</s>", "<unk>", *sorted(pieces)])}
        entries = [f"{json.dumps(piece, ensure_ascii=False)}: {index}\n" for piece, index in self.ids.items()]
        (folder / "vocab.yml").write_text("".join(entries))
        self.vocabularies = "vocab.yml vocab.yml"

    def prepared(self, side: int, lines: Sequence[str]) -> list[str]:
        cut = self.cutters[side].encode_as_pieces
        return [" ".join(cut(line)) if self.is_cut else line for line in lines]

    def write_pairs(self, texts: tuple[list[str], list[str]]) -> str:
        for side, lines in enumerate(texts):
            (self.folder / f"text.{side}").write_text("\n".join(self.prepared(side, lines)) + "\n")
        return f"-t text.0 text.1 -v {self.vocabularies}"

    def train(self, texts: tuple[list[str], list[str]], dim: int, updates: int) -> None:
        shape = f"--dim-emb {dim} --transformer-dim-ffn {2 * dim} --transformer-heads 2"
        shape += " --enc-depth 2 --dec-depth 2"
        budget = f"--after {updates}u --mini-batch 16 --learn-rate 0.005 --lr-warmup 50 --seed 1"
        files = f"-m model.npz {self.write_pairs(texts)}"
        marian(self.folder, f"train --type transformer {files} {shape} {MODELS[self.name]} {budget}")

    def source_ids(self, line: str) -> list[int]:
        if not self.is_cut:
            return [*self.cutters[0].encode(line), 0]
        return [self.ids.get(piece, 1) for piece in self.cutters[0].encode_as_pieces(line)] + [0]

    def translate(self, lines: Sequence[str]) -> list[str]:
        options = "decode -c model.npz.decoder.yml --beam-size 1 --mini-batch 1 --max-length-factor 4"
        pieces = marian(self.folder, f"{options} --no-spm-decode", self.prepared(0, lines))
        # Both are cut at tolk's limit, which follows from the source's length.
        limits = [min(LONGEST, 3 * (len(self.source_ids(line)) - 1) + 10) for line in lines]
        kept = ["".join(line.split()[:limit]) for line, limit in zip(pieces, limits, strict=True)]
        return [line.replace("\u2581", " ").strip() for line in kept]

    def score(self, texts: tuple[list[str], list[str]]) -> list[float]:
        return [float(line) for line in marian(self.folder, f"score -m model.npz {self.write_pairs(texts)}")]


def read_pairs(folder: Path, name: str, count: int) -> tuple[list[str], list[str]]:
    english, german = (gzip.decompress((folder / f"{name}.{side}.gz").read_bytes()) for side in ("en", "de"))
    return english.decode().split("\n")[:count], german.decode().split("\n")[:count]


def check(model: MarianModel, texts: tuple[list[str], list[str]], program: Path) -> bool:
    ours = model.folder / "tolk"
    run(program, "import", model.folder / "model.npz", "--out", ours)
    sources = texts[0]
    ids = [list(map(int, line.split())) for line in run(program, "tokenize", ours, "--ids", lines=sources)]
    options = f"--beam=1 --max-length={LONGEST} --threads=1 --split-sentences=never --protect=never".split()
    greedy = [line.strip() for line in run(program, "translate", ours, *options, lines=sources)]
    same_ids = sum(one == model.source_ids(line) for one, line in zip(ids, sources, strict=True))
    same_texts = sum(a == b for a, b in zip(greedy, model.translate(sources), strict=True))
    file = model.folder / "pairs.jsonl"
    file.write_text(
        "".join(json.dumps({"source": a, "target": b}) + "\n" for a, b in zip(*texts, strict=True))
    )
    scores = [float(line.split()[0]) for line in run(program, "score", ours, file, "--threads=1")]
    difference = max(abs(a - b) for a, b in zip(scores, model.score(texts), strict=True))
    passed = min(same_ids, same_texts) >= 0.99 * len(sources) and difference < 0.01
    print(
        f"{'ok    ' if passed else 'FAILED'} {model.name}: of {len(sources)} lines,"
        f" {same_ids} have identical ids and {same_texts} identical greedy translations"
        f" ({len(set(greedy))} different ones). Log-probabilities are within {difference:.1e}"
    )
    return passed


def record(folder: Path) -> None:
    """Tiny models of the sample pairs, with what Marian makes of those."""
    samples = Path(__file__).parents[2] / "tests/samples/models"
    texts = ((samples / "pairs.en").read_text().splitlines(), (samples / "pairs.de").read_text().splitlines())
    few = (texts[0][::6], texts[1][::6])
    for name in MODELS:
        shutil.rmtree(folder / name, ignore_errors=True)
        model = MarianModel(folder / name, name, texts, 70)
        model.train(texts, 8, 500)
        columns = zip(
            *few, map(model.source_ids, few[0]), model.translate(few[0]), model.score(few), strict=True
        )
        cases = [dict(zip(("source", "target", "ids", "text", "score"), row, strict=True)) for row in columns]
        (model.folder / "expected.json").write_text(json.dumps({"cases": cases}, ensure_ascii=False) + "\n")
        for file in (
            "text.0",
            "text.1",
            "model.npz.yml",
            "model.npz.progress.yml",
            "model.npz.optimizer.npz",
        ):
            (model.folder / file).unlink()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build/tolk")
    parser.add_argument("--data", type=Path, default=Path("data/multi30k"), help="holds Multi30k's .gz files")
    parser.add_argument("--record", type=Path, help="make the samples of tests/samples/marian in this folder")
    arguments = parser.parse_args()
    if arguments.record:
        record(arguments.record)
        return 0
    if not (arguments.data / "train.en.gz").exists():
        parser.error(
            f"{arguments.data} lacks train.en.gz. Training any recipe of recipes/multi30k downloads it"
        )
    training, validation = read_pairs(arguments.data, "train", 5000), read_pairs(arguments.data, "val", 200)
    passed = True
    with tempfile.TemporaryDirectory() as scratch:
        for name in MODELS:
            model = MarianModel(Path(scratch) / name, name, training, 1000)
            model.train(training, 32, 600)
            passed &= check(model, validation, arguments.program)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
