"""Makes the same model for tolk and its peers, in fp32 and int8. What a folder holds already is kept."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LIMIT = 100  # pieces in a translation, for every engine and sentence


@dataclass
class Model:
    name: str
    folder: Path
    prefix: str = ""

    def path(self, engine: str, precision: str) -> Path:
        return self.folder / f"{engine}-{precision}{'.onnx' if engine == 'onnxruntime' else ''}"

    @property
    def pieces(self) -> Path:
        names = ("spiece.model", "source.spm", "vocab.txt")
        found = next(path for name in names if (path := self.folder / "transformers" / name).exists())
        return self.folder / "tokenizer/tokenizer.json" if found.suffix == ".txt" else found

    def weights_used(self) -> tuple[int, int]:
        """How many take part in products: for each source token, and for each step of each hypothesis."""
        config = json.loads((self.folder / "transformers/config.json").read_text())
        dim, ffn, layers = (
            next(config[key] for key in keys if key in config)
            for keys in (
                ("d_model", "hidden_size"),
                ("d_ff", "encoder_ffn_dim", "intermediate_size"),
                ("num_layers", "encoder_layers", "num_hidden_layers"),
            )
        )
        layer = 4 * dim * dim + 2 * dim * ffn
        if config["model_type"] == "bert":
            return layers * layer, 0
        both_sides = layers * (layer + 2 * dim * dim)  # each has half of the cross-attention
        return both_sides, both_sides + dim * config["vocab_size"]


def tolk(program: Path, *words: object) -> None:
    subprocess.run([program, *map(str, words)], check=True)


def export_onnx(model: Model) -> None:
    """With ONNX Runtime's own fusions for BERT, and its dynamic quantisation."""
    import torch
    import transformers
    from onnxruntime import quantization
    from onnxruntime.transformers import optimizer

    bert = transformers.AutoModel.from_pretrained(model.folder / "transformers")
    heads, dim = bert.config.num_attention_heads, bert.config.hidden_size

    # Its optimiser recognises attention only as BERT was first written, not as transformers writes it now.
    def attend(attention: Any, x: Any, bias: Any) -> Any:
        q, k, v = (
            project(x).view(x.size(0), x.size(1), heads, dim // heads).permute(0, 2, 1, 3)
            for project in (attention.query, attention.key, attention.value)
        )
        weights = (q @ k.transpose(-1, -2) / (dim // heads) ** 0.5 + bias).softmax(-1)
        mixed = (weights @ v).permute(0, 2, 1, 3).contiguous()
        return mixed.view(mixed.size(0), mixed.size(1), dim)

    def states(ids: Any, mask: Any) -> Any:
        x = bert.embeddings(ids, torch.zeros_like(ids))
        bias = (1.0 - mask.unsqueeze(1).unsqueeze(2).float()) * -10000.0
        for layer in bert.encoder.layer:
            x = layer.attention.output(attend(layer.attention.self, x, bias), x)
            x = layer.output(layer.intermediate(x), x)
        return x

    traced = torch.nn.Sequential(bert).eval()
    traced.forward = states
    ids = torch.ones(2, 8, dtype=torch.int64)
    plain = str(model.path("onnxruntime", "fp32"))
    axes = {name: {0: "texts", 1: "tokens"} for name in ("ids", "mask")}
    torch.onnx.export(
        traced, (ids, ids.clone()), plain, input_names=list(axes), dynamic_axes=axes, dynamo=False
    )
    fused = optimizer.optimize_model(plain, "bert", heads, dim)
    print("ONNX Runtime fused", {name: n for name, n in fused.get_fused_operator_statistics().items() if n})
    fused.save_model_to_file(plain)
    # reduce_range is its remedy for saturation on CPUs without VNNI.
    quantization.quantize_dynamic(
        plain,
        model.path("onnxruntime", "int8"),
        per_channel=True,
        reduce_range=True,
        extra_options={"DefaultTensorType": 1},
    )


def prepare(model: Model, source: str, program: Path) -> None:
    """`source` is a tolk model, or what `tolk import` takes."""
    done = model.folder / "source"
    if done.exists() and done.read_text() == source:
        return
    import ctranslate2
    import transformers

    model.folder.mkdir(parents=True, exist_ok=True)
    ours, theirs = model.path("tolk", "fp32"), model.folder / "transformers"
    if any((Path(source) / name).exists() for name in ("config.yaml", "recipe.yaml")):
        tolk(program, "export", source, "--format", "tolk", "--out", ours)
    else:
        tolk(program, "import", source, "--out", ours, *(["--prefix", model.prefix] if model.prefix else []))
    # CTranslate2 has no limit that follows from a sentence's length, so tolk's is lifted.
    config = ours / "config.yaml"
    config.write_text(re.sub(r"max_length_ratio: .*", f"max_length_ratio: {LIMIT}", config.read_text()))
    tolk(
        program,
        "export",
        ours,
        "--format",
        "tolk",
        "--precision",
        "int8",
        "--out",
        model.path("tolk", "int8"),
    )
    tolk(program, "export", ours, "--format", "transformers", "--out", theirs)
    for precision, quantization in (("fp32", None), ("int8", "int8")):
        converter = ctranslate2.converters.TransformersConverter(str(theirs))
        converter.convert(str(model.path("ctranslate2", precision)), quantization=quantization, force=True)
    if (theirs / "vocab.txt").exists():
        transformers.AutoTokenizer.from_pretrained(theirs).save_pretrained(model.pieces.parent)
        export_onnx(model)
    done.write_text(source)
