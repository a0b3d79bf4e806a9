"""Checks imported and exported models against transformers and CTranslate2, through tolk's own commands."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy
import torch
import transformers
from random_models import (
    bert_config,
    learn_pieces,
    make_like_opus_mt,
    random_m2m,
    random_marian,
    random_t5,
    randomise,
    write_m2m_tokenizer,
    write_marian_tokenizer,
    write_nllb_tokenizer,
)
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer

BERT = "google-bert/bert-base-uncased"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
T5 = "google-t5/t5-small"
FLAN_T5 = "google/flan-t5-small"
PREFIX = "translate English to German: "
NTREX = ("newstest2019-src.eng.txt", "newstest2019-ref.deu.txt", "newstest2019-ref.zho-CN.txt")
FEW = 20  # lines for the checks that repeat another with a second model or program


class Bench:
    """The texts, the program, a scratch folder, and the results so far."""

    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        texts = [(arguments.data / "ntrex" / name).read_bytes().decode() for name in NTREX]
        self.english, self.german, self.chinese = (
            [line.removesuffix("\r") for line in text.rstrip("\n").split("\n")] for text in texts
        )
        self.arguments = arguments
        self.count: int = arguments.lines
        self.scratch = scratch
        self.failures = 0

    def tolk(self, *words: object, lines: Sequence[str] = ()) -> list[str]:
        command = [str(word) for word in (self.arguments.program, *words)]
        run = subprocess.run(
            command, input="".join(f"{line}\n" for line in lines).encode(), capture_output=True
        )
        if run.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{run.stderr.decode()}")
        return run.stdout.decode().split("\n")[:-1]

    def theirs(self, name: str | Path) -> str:
        """A folder, or a name on the hub."""
        local = self.arguments.models and self.arguments.models / Path(name).name
        return str(local if isinstance(name, str) and local and local.is_dir() else name)

    def ours(self, name: str | Path, prefix: str = "") -> Path:
        model = self.scratch / f"{Path(name).name}.tolk"
        if not model.exists():
            self.tolk("import", self.theirs(name), "--out", model, *(["--prefix", prefix] if prefix else []))
        return model

    def export(self, model: Path) -> Path:
        folder = self.scratch / f"{model.name}.exported"
        self.tolk("export", model, "--format", "transformers", "--out", folder)
        return folder

    def translate(self, model: Path, lines: Sequence[str], longest: int) -> list[str]:
        options = ["--beam=1", f"--max-length={longest}", "--threads=1"]
        options += ["--split-sentences=never", "--protect=never"]
        return [line.strip() for line in self.tolk("translate", model, *options, lines=lines)]

    def report(self, what: str, result: str, passed: bool) -> None:
        self.failures += not passed
        print(f"{'ok    ' if passed else 'FAILED'} {what}: {result}", flush=True)

    def expect_equal(self, what: str, ours: Sequence[Any], theirs: Sequence[Any], share: float = 1) -> None:
        different = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
        same = len(ours) - len(different)
        self.report(what, f"{same} of {len(ours)} identical", same >= share * len(ours))
        for a, b in different[:2]:
            print(f"         ours:   {a}\n         theirs: {b}")

    def expect_close(self, what: str, ours: Any, theirs: Any, tolerance: float) -> None:
        difference = float(numpy.abs(numpy.asarray(ours) - numpy.asarray(theirs)).max())
        self.report(what, f"largest difference {difference:.1e}", difference <= tolerance)


def marian_folder(bench: Bench) -> Path:
    """OPUS-MT's layout, with random weights and with pieces that are learnt from NTREX."""
    folder = bench.scratch / "random-marian"
    if not folder.exists():
        # As in real vocabularies, 000 is a piece. Without it 0|00 and 00|0 tie, and rounding would decide.
        texts = (bench.english, bench.german)
        tokenizer = write_marian_tokenizer(folder, texts, 4000, [], False, user_defined_symbols=["000"])
        torch.manual_seed(1)
        model = random_marian(tokenizer, 128, (2, 2), activation_function="swish", scale_embedding=True)
        make_like_opus_mt(model).save_pretrained(folder)
    return folder


def length_limit(tokenizer: Any, line: str, longest: int) -> int:
    """tolk's limit follows from the length of the source."""
    return min(longest, 3 * len(tokenizer.tokenize(line)) + 10)


def generate(folder: str | Path, lines: Sequence[str], prefix: str, longest: int) -> list[str]:
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForSeq2SeqLM.from_pretrained(folder)
    model.generation_config.update(forced_eos_token_id=None, max_length=longest + 1, num_beams=1)
    texts = {}
    ordered = sorted(lines, key=len)
    for start in range(0, len(ordered), FEW):
        batch = ordered[start : start + FEW]
        found = model.generate(
            **tokenizer([prefix + line for line in batch], padding=True, return_tensors="pt")
        )
        for line, ids in zip(batch, found[:, 1:].tolist(), strict=True):
            kept = ids[: length_limit(tokenizer, line, longest)]
            texts[line] = tokenizer.decode(kept, skip_special_tokens=True).strip()
    return [texts[line] for line in lines]


def convert(folder: Path) -> str:
    return str(ctranslate2.converters.TransformersConverter(str(folder)).convert(f"{folder}.ct2"))


def generate_with_ctranslate2(folder: Path, lines: Sequence[str], prefix: str, longest: int) -> list[str]:
    tokenizer = AutoTokenizer.from_pretrained(folder)
    banned = transformers.GenerationConfig.from_pretrained(folder).bad_words_ids or []
    names = [tokenizer.convert_ids_to_tokens(ids) for ids in banned if ids != [tokenizer.pad_token_id]]
    sources = [tokenizer.convert_ids_to_tokens(tokenizer(prefix + line).input_ids) for line in lines]
    results = ctranslate2.Translator(convert(folder), intra_threads=1).translate_batch(
        sources, beam_size=1, max_decoding_length=longest, suppress_sequences=names
    )
    texts = []
    for line, result in zip(lines, results, strict=True):
        pieces = result.hypotheses[0][: length_limit(tokenizer, line, longest)]
        ids = tokenizer.convert_tokens_to_ids(pieces)
        texts.append(tokenizer.decode(ids, skip_special_tokens=True).strip())
    return texts


def hidden_states(folder: str | Path, lines: Sequence[str]) -> Any:
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    with torch.no_grad():
        return torch.cat([model(**tokenizer(line, return_tensors="pt"))[0][0] for line in lines]).numpy()


def our_hidden_states(bench: Bench, model: Path, lines: Sequence[str]) -> Any:
    file = bench.scratch / "states.npy"
    bench.tolk("embed", model, "--tokens", "--threads", 1, "-o", file, lines=lines)
    return numpy.load(file)


def check_ids(bench: Bench) -> None:
    """The same pieces in another order tie, and SentencePiece's versions break Marian's ties differently."""
    lines = bench.english + bench.german + bench.chinese
    models: list[tuple[str | Path, str]] = [(BERT, ""), (MULTILINGUAL_BERT, ""), (MINILM, ""), (T5, PREFIX)]
    for name, prefix in [*models, (marian_folder(bench), "")]:
        theirs = AutoTokenizer.from_pretrained(bench.theirs(name))(
            [prefix + line for line in lines]
        ).input_ids
        printed = bench.tolk("tokenize", bench.ours(name, prefix), "--ids", lines=lines)
        ours = [list(map(int, line.split())) for line in printed]
        different = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
        ties = sum(sorted(a) == sorted(b) for a, b in different) if name == marian_folder(bench) else 0
        result = f"{len(lines) - len(different)} of {len(lines)} identical, and {ties} ties"
        bench.report(f"ids, {Path(name).name}", result, len(different) == ties)


def check_states(bench: Bench) -> None:
    mixed = [line for three in zip(bench.english, bench.german, bench.chinese, strict=True) for line in three]
    for name, text in ((BERT, bench.english), (MULTILINGUAL_BERT, mixed), (MINILM, bench.english)):
        lines = text[: bench.count]
        ours, theirs = (
            our_hidden_states(bench, bench.ours(name), lines),
            hidden_states(bench.theirs(name), lines),
        )
        bench.expect_close(f"hidden states on {len(lines)} lines, {Path(name).name}", ours, theirs, 1e-3)


def check_greedy(bench: Bench) -> None:
    cases: list[tuple[str | Path, str, int, int]] = [
        (T5, PREFIX, bench.count, 200),
        (FLAN_T5, PREFIX, min(FEW, bench.count), 60),
        (marian_folder(bench), "", bench.count, 30),
    ]
    for name, prefix, count, longest in cases:
        lines = bench.english[:count]
        ours = bench.translate(bench.ours(name, prefix), lines, longest)
        what = f"greedy, {Path(name).name} ({len(set(ours))} different outputs)"
        bench.expect_equal(what, ours, generate(bench.theirs(name), lines, prefix, longest), 0.99)


def check_heads(bench: Bench) -> None:
    masked = {
        BERT: "The capital of France is [MASK].",
        MULTILINGUAL_BERT: "我在实验室不如回家陪[MASK][MASK][MASK]打游戏",
    }
    pairs = [
        (bench.english[first], bench.english[second]) for first in range(4) for second in (first + 1, 900)
    ]
    for name, text in masked.items():
        tokenizer = AutoTokenizer.from_pretrained(bench.theirs(name))
        model = transformers.BertForPreTraining.from_pretrained(bench.theirs(name)).requires_grad_(False)
        short = Path(name).name

        inputs = tokenizer(text, return_tensors="pt")
        best = (
            model(**inputs).prediction_logits[inputs.input_ids == tokenizer.mask_token_id].softmax(-1).topk(5)
        )
        masks = json.loads("".join(bench.tolk("fill-mask", bench.ours(name), text, "--json", "--threads", 1)))
        tokens = [[guess["token"] for guess in mask] for mask in masks]
        bench.expect_equal(
            f"top five, {short}", tokens, [tokenizer.convert_ids_to_tokens(i) for i in best.indices]
        )
        probabilities = [[guess["probability"] for guess in mask] for mask in masks]
        bench.expect_close(f"their probabilities, {short}", probabilities, best.values, 1e-4)

        logits = [model(**tokenizer(*pair, return_tensors="pt")).seq_relationship_logits[0] for pair in pairs]
        ours = bench.tolk(
            "classify", bench.ours(name), "--threads", 1, lines=["\t".join(pair) for pair in pairs]
        )
        bench.expect_close(
            f"next sentence, {short}", list(map(float, ours)), torch.stack(logits).softmax(1)[:, 0], 1e-4
        )


def train(bench: Bench, name: str, recipe: dict[str, Any]) -> Path:
    file = bench.scratch / f"{name}.yaml"
    file.write_text(json.dumps(recipe))
    bench.tolk("train", file, "--out", file.with_suffix(".run"), "--threads", 1)
    return file.with_suffix(".run")


def write_pairs(bench: Bench, name: str, pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    files = {side: bench.scratch / f"{name}.{side}" for side in ("source", "target")}
    for column, file in enumerate(files.values()):
        file.write_text("".join(pair[column] + "\n" for pair in pairs))
    return {side: str(file) for side, file in files.items()}


def one_update(bench: Bench, folder: Path, task: str, data: dict[str, str]) -> tuple[Path, Path]:
    """Fine-tunes at the rate 0. Exports the weights, and the gradient as if it were weights."""
    one_batch = {"updates": 1, "batch_tokens": 10000, "micro_batch_tokens": 10000}
    training = one_batch | {"learning_rate": 0, "beta1": 0, "clip_norm": "none", "label_smoothing": 0}
    recipe = {
        "task": task,
        "model": {"from": str(bench.ours(folder)), "dropout": 0},
        "data": {"train": data, "valid": data},
    }
    run = train(bench, folder.name, recipe | {"training": training})
    state = load_file(max((run / "checkpoints").glob("*.safetensors")))
    copy = Path(shutil.copytree(run / "model", bench.scratch / f"{folder.name}.gradients"))
    # With beta1 at 0, Adam's mean is the gradient.
    means = {name.removeprefix("mean."): value for name, value in state.items() if name.startswith("mean.")}
    save_file(means, copy / "model.safetensors")
    return bench.export(run), bench.export(copy)


def expect_gradients(bench: Bench, what: str, model: Any, gradients: Path) -> None:
    ours = load_file(gradients / "model.safetensors")
    theirs = {name: weight.grad for name, weight in model.named_parameters() if "embed_positions" not in name}
    if what == "Marian":
        theirs["model.shared.weight"][-1] = 0  # Export writes the start vector there.
    flat = [torch.cat([side[name].flatten() for name in theirs]) for side in (ours, theirs)]
    scale = flat[1].abs().max()
    bench.expect_close(f"gradients over the largest, {what}", flat[0] / scale, flat[1] / scale, 1e-4)


def check_gradients(bench: Bench) -> None:
    torch.manual_seed(1)
    pairs = list(zip(bench.english[:8], bench.german[:8], strict=True))
    t5 = bench.scratch / "random-t5"
    random_t5(500, 32, (2, 2), gated=False).save_pretrained(t5)
    (t5 / "spiece.model").write_bytes(
        learn_pieces(bench.german, 400, pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    )
    for what, folder in (("T5", t5), ("Marian", marian_folder(bench))):
        _, gradients = one_update(bench, folder, "translate", write_pairs(bench, what, pairs))
        tokenizer, model = (
            AutoTokenizer.from_pretrained(folder),
            AutoModelForSeq2SeqLM.from_pretrained(folder),
        )
        batches = [tokenizer(source, text_target=target, return_tensors="pt") for source, target in pairs]
        tokens = sum(batch.labels.numel() for batch in batches)
        for batch in batches:
            (model(**batch).loss * batch.labels.numel() / tokens).backward()
        expect_gradients(bench, what, model, gradients)

    folder = bench.scratch / "random-bert"
    tokenizer = AutoTokenizer.from_pretrained(bench.theirs(MINILM))
    tokenizer.save_pretrained(folder)
    randomise(transformers.BertModel(bert_config(len(tokenizer), 32, 2))).save_pretrained(folder)
    labels = {text: "abc"[number % 3] for number, text in enumerate(bench.english[:8])}
    file = bench.scratch / "labelled.jsonl"
    file.write_text("".join(json.dumps({"text": text, "label": labels[text]}) + "\n" for text in labels))
    # The classifier's first weights are tolk's own, so transformers starts from the export.
    weights, gradients = one_update(bench, folder, "classify", {"file": str(file)})
    model = transformers.AutoModelForSequenceClassification.from_pretrained(weights)
    classes = torch.tensor([model.config.label2id[label] for label in labels.values()])
    model(**tokenizer(list(labels), padding=True, return_tensors="pt"), labels=classes).loss.backward()
    expect_gradients(bench, "BERT", model, gradients)


def train_post_norm(bench: Bench, shared: bool) -> tuple[Path, list[str]]:
    """A Transformer that has half learnt some short lines by heart, one of them with byte pieces."""
    name = f"post-norm-{'one-vocabulary' if shared else 'two-vocabularies'}"
    pairs = sorted(zip(bench.english, bench.german, strict=True), key=lambda pair: len(pair[1]))[100:150]
    data = write_pairs(bench, name, [("A bar \u2585.", "Ein Balken \u2585."), *pairs])
    side = {"type": "transformer", "layers": 2, "dim": 32, "heads": 2, "norm": "post"}
    recipe = {
        "data": {"train": data, "valid": data},
        "vocabulary": {"size": 700, "shared": shared},
        "model": {"encoder": side, "decoder": side, "dropout": 0},
        "training": {"updates": 200, "batch_tokens": 300, "learning_rate": 0.01, "validation_updates": 200},
    }
    return train(bench, name, recipe), Path(data["source"]).read_text().splitlines()


def check_export(bench: Bench) -> None:
    few = bench.english[: min(FEW, bench.count)]
    cases = [(bench.ours(T5, PREFIX), few, PREFIX), (bench.ours(FLAN_T5, PREFIX), few[:5], PREFIX)]
    cases += [(bench.ours(marian_folder(bench)), few, "")]
    cases += [(*train_post_norm(bench, shared), "") for shared in (True, False)]
    cases += [(model, bench.english[: bench.count], "") for model in bench.arguments.trained]
    longest = 40
    for model, lines, prefix in cases:
        ours, folder = bench.translate(model, lines, longest), bench.export(model)
        peers = {
            "transformers": generate(folder, lines, prefix, longest),
            "CTranslate2": generate_with_ctranslate2(folder, lines, prefix, longest),
            "tolk again": bench.translate(bench.ours(folder, prefix), lines, longest),
        }
        for peer, theirs in peers.items():
            bench.expect_equal(f"{model.stem} exported, in {peer}", ours, theirs, 0.99)

    model = bench.ours(MINILM)
    states, folder = our_hidden_states(bench, model, few), bench.export(model)
    bench.expect_close(f"{model.stem} exported, in transformers", states, hidden_states(folder, few), 1e-3)
    encoder = ctranslate2.Encoder(convert(folder), intra_threads=1)
    outputs = [encoder.forward_batch([ids]) for ids in AutoTokenizer.from_pretrained(folder)(few).input_ids]
    theirs = numpy.concatenate([numpy.array(output.last_hidden_state)[0] for output in outputs])
    bench.expect_close(f"{model.stem} exported, in CTranslate2", states, theirs, 1e-3)


def generate_coded(folder: Path, lines: Sequence[str], codes: tuple[str, str], longest: int) -> list[str]:
    tokenizer = AutoTokenizer.from_pretrained(folder, src_lang=codes[0], tgt_lang=codes[1])
    model = AutoModelForSeq2SeqLM.from_pretrained(folder)
    code = tokenizer(text_target="").input_ids[0]
    model.generation_config.update(forced_bos_token_id=code, forced_eos_token_id=None, max_length=longest + 2)
    texts = {}
    ordered = sorted(lines, key=len)
    for start in range(0, len(ordered), 2 * FEW):
        batch = ordered[start : start + 2 * FEW]
        found = model.generate(**tokenizer(batch, padding=True, return_tensors="pt"))
        for line, ids in zip(batch, found[:, 2:].tolist(), strict=True):
            texts[line] = tokenizer.decode(ids, skip_special_tokens=True).strip()
    return [texts[line] for line in lines]


def check_coded(bench: Bench, name: str, shape: tuple[int, int, int, int, int], exported: bool) -> None:
    text = bench.english + bench.german + bench.chinese
    longest, pieces = 12, 8000
    is_nllb = name.startswith("nllb")
    codes = ("eng_Latn", "deu_Latn") if is_nllb else ("en", "de")
    folder, ours = bench.scratch / name, bench.scratch / f"{name}.tolk"
    tokenizer = (write_nllb_tokenizer if is_nllb else write_m2m_tokenizer)(folder, text, pieces)
    torch.manual_seed(1)
    model = random_m2m(*shape)
    # Only the rows that have a piece can be told apart in a translation.
    model.model.shared.weight.data[len(tokenizer) :] = 0
    model.save_pretrained(folder)
    del model
    bench.tolk("import", folder, "--out", ours, "--languages", "en,de")
    ids = [list(map(int, line.split())) for line in bench.tolk("tokenize", ours, "--ids", lines=text)]
    bench.expect_equal(f"ids, {name}", ids, tokenizer(text).input_ids, 0.99)
    lines = bench.english[: bench.count]
    greedy = bench.translate(ours, lines, longest)
    what = f"greedy, {name} ({len(set(greedy))} different outputs)"
    bench.expect_equal(what, greedy, generate_coded(folder, lines, codes, longest), 0.99)
    if exported:
        again = generate_coded(bench.export(ours), lines[:FEW], codes, longest)
        bench.expect_equal(f"{name} exported, in transformers", greedy[:FEW], again)


def check_language_codes(bench: Bench) -> None:
    check_coded(bench, "m2m-100", (8108, 128, 2, 256, 4), exported=True)
    check_coded(bench, "nllb", (8206, 128, 2, 256, 4), exported=True)


def check_nllb_size(bench: Bench) -> None:
    """The published shape of nllb-200-distilled-600M."""
    check_coded(bench, "nllb-600M", (256206, 1024, 12, 4096, 16), exported=False)


CHECKS: dict[str, Callable[[Bench], None]] = {
    "ids": check_ids,
    "states": check_states,
    "greedy": check_greedy,
    "heads": check_heads,
    "gradients": check_gradients,
    "export": check_export,
    "codes": check_language_codes,
    "nllb-600M": check_nllb_size,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build/tolk")
    parser.add_argument("--data", type=Path, default=os.environ.get("TOLK_DATA", "data"), help="holds ntrex/")
    parser.add_argument("--models", type=Path, help="holds folders such as t5-small; others are downloaded")
    parser.add_argument("--trained", type=Path, action="append", default=[], help="another model to export")
    parser.add_argument("--lines", type=int, default=200)
    parser.add_argument("--only", choices=CHECKS, nargs="+", default=list(CHECKS))
    arguments = parser.parse_args()
    for name in NTREX:
        if not (arguments.data / "ntrex" / name).exists():
            parser.error(
                f"put {name} from github.com/MicrosoftTranslator/NTREX into {arguments.data / 'ntrex'}"
            )
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments, Path(scratch))
        for name in arguments.only:
            CHECKS[name](bench)
    return 1 if bench.failures else 0


if __name__ == "__main__":
    sys.exit(main())
