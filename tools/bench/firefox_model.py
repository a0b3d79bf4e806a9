"""Makes a model in the shape of Firefox's "tiny" students, with random weights, for Marian and for tolk.

The vocabulary is t5-small's, since that is a real one of 32,000 unigram pieces for English and German.
"""

import json
import re
import subprocess
from pathlib import Path
from typing import TypeAlias

import numpy
import safetensors.numpy
import sentencepiece

DIM, FFN, HEADS, ENCODER_LAYERS, DECODER_LAYERS = 256, 1536, 8, 6, 2
LISTED = 50  # the commonest pieces that every shortlist has, and those that each source piece adds
SLACK = 10  # the pieces that tolk's length limit allows beyond max_length_ratio × the source's

SETTINGS = {
    "type": "transformer",
    "dim-emb": DIM,
    "enc-depth": ENCODER_LAYERS,
    "dec-depth": DECODER_LAYERS,
    "dec-cell": "ssru",
    "tied-embeddings-all": True,
    "transformer-decoder-autoreg": "rnn",
    "transformer-dim-ffn": FFN,
    "transformer-ffn-activation": "relu",
    "transformer-heads": HEADS,
    "transformer-preprocess": "",
    "transformer-postprocess": "dan",
}

Array: TypeAlias = numpy.typing.NDArray[numpy.generic]


def products_per_token() -> int:
    """The multiplications with weights for one source and one target token, without the output layer."""
    return (ENCODER_LAYERS * 4 + DECODER_LAYERS * 6) * DIM * DIM + (
        ENCODER_LAYERS + DECODER_LAYERS
    ) * 2 * DIM * FFN


def random_weights(pieces: sentencepiece.SentencePieceProcessor) -> dict[str, Array]:
    random = numpy.random.default_rng(1)
    weights: dict[str, Array] = {}

    def matrix(name: str, rows: int, cols: int, deviation: float = 0.02) -> None:
        weights[name] = random.normal(0, deviation, (rows, cols)).astype("float32")

    def sublayer(name: str, norm: str, shapes: dict[str, tuple[int, int]]) -> None:
        for letter, (inputs, outputs) in shapes.items():
            matrix(f"{name}_W{letter}", inputs, outputs)
            if letter:
                matrix(f"{name}_b{letter}", 1, outputs)
        weights[f"{name}_{norm}_ln_scale"] = numpy.ones((1, DIM), "float32")
        matrix(f"{name}_{norm}_ln_bias", 1, DIM)

    attention = dict.fromkeys("qkvo", (DIM, DIM))
    network = {"1": (DIM, FFN), "2": (FFN, DIM)}
    for layer in range(1, ENCODER_LAYERS + 1):
        sublayer(f"encoder_l{layer}_self", "Wo", attention)
        sublayer(f"encoder_l{layer}_ffn", "ffn", network)
    for layer in range(1, DECODER_LAYERS + 1):
        sublayer(f"decoder_l{layer}_rnn", "ffn", dict.fromkeys(("", "f"), (DIM, DIM)))
        sublayer(f"decoder_l{layer}_context", "Wo", attention)
        sublayer(f"decoder_l{layer}_ffn", "ffn", network)
    matrix("Wemb", len(pieces), DIM)
    # The model never chooses EOS, so the length limit alone decides how much it writes.
    bias = [-100 if pieces.is_control(id) or pieces.is_unknown(id) else 0 for id in range(len(pieces))]
    weights["decoder_ff_logit_out_b"] = numpy.array([bias], "float32")
    return weights


def random_shortlist(size: int) -> Array:
    """For each source id, distinct target ids by Zipf's law. SentencePiece numbers the commonest first."""
    random = numpy.random.default_rng(2)
    draws = (LISTED * (size / LISTED) ** random.random((size, 2 * LISTED))).astype(int)
    return numpy.array([list(dict.fromkeys(row))[:LISTED] for row in draws.tolist()], "uint32")


def write_for_marian(folder: Path, pieces: sentencepiece.SentencePieceProcessor, shortlist: Array) -> None:
    settings = SETTINGS | {"dim-vocabs": [len(pieces)] * 2}
    text = "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items()) + "\0"
    arrays = random_weights(pieces) | {"special:model.yml": numpy.frombuffer(text.encode(), "int8")}
    numpy.savez(folder / "model.npz", allow_pickle=False, **arrays)
    (folder / "vocab.spm").write_bytes(pieces.serialized_model_proto())
    names = [pieces.id_to_piece(id) for id in range(len(pieces))]
    with (folder / "lex.s2t").open("w", encoding="utf-8") as lexicon:
        for source, targets in zip(names, shortlist.tolist(), strict=True):
            lexicon.writelines(f"{names[target]} {source} {1 / LISTED}\n" for target in targets)


def convert_for_tolk(folder: Path, program: Path, shortlist: Array) -> None:
    fp32, int8 = folder / "tolk-fp32", folder / "tolk-int8"
    subprocess.run([program, "import", folder / "model.npz", "--out", fp32], check=True)
    tensors = {"frequent": numpy.arange(LISTED, dtype="uint32")[None], "translations": shortlist}
    safetensors.numpy.save_file(tensors, fp32 / "shortlist.safetensors", {"shortlist_format": "1"})
    with (fp32 / "config.yaml").open("a") as config:
        config.write("shortlist: true\n")
    subprocess.run([program, "export", fp32, "--format=tolk", "--precision=int8", "--out", int8], check=True)


def match_lengths(model: Path, lengths: list[int]) -> None:
    """Sets the length limit so that the model writes at least as many pieces as it reads, and hardly more."""
    ratio = next(
        ratio
        for ratio in numpy.arange(0, 1, 0.001).tolist()
        if sum(int(ratio * length) + SLACK for length in lengths) >= sum(lengths)
    )
    config = model / "config.yaml"
    config.write_text(re.sub(r"max_length_ratio: [\d.]+", f"max_length_ratio: {ratio}", config.read_text()))
