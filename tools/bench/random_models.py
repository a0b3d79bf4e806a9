"""Models that transformers builds with random weights, for record_transformers and parity_models."""

import contextlib
import io
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import sentencepiece
import torch
import transformers
import transformers.initialization
from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES


def learn_pieces(lines: Sequence[str], size: int, **options: Any) -> bytes:
    """A SentencePiece file. Its only normalisation is one rule, since NFKC's table takes 240 KB."""
    model = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # The file records the path.
        Path("rules.tsv").write_text("FB01\t66 69\n")  # the ligature fi
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=model,
            vocab_size=size,
            hard_vocab_limit=False,
            normalization_rule_tsv="rules.tsv",
            num_threads=1,
            minloglevel=2,
            **options,
        )
    return model.getvalue()


def randomise(model: Any, gain: float = 2) -> Any:
    """transformers starts with weights so small that every input gives one output, and with plain norms."""
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if not weight.requires_grad:
                continue
            if weight.dim() == 1:
                weight.normal_(1 if "norm.weight" in name.lower() else 0, 0.1)
            elif "relative_attention_bias" in name:
                weight.normal_()
            else:
                # Large embeddings would have a tied output repeat its input.
                small = "shared" in name or "embed" in name
                weight.normal_(0, (0.7 if small else gain) / weight.shape[1] ** 0.5)
    return model.eval()


def write_marian_tokenizer(
    folder: Path,
    texts: tuple[Sequence[str], Sequence[str]],
    size: int,
    tags: list[str],
    separate: bool,
    **options: Any,
) -> Any:
    """As in OPUS-MT, the ids are not SentencePiece's own, </s> is first, and <pad> is last."""
    folder.mkdir(parents=True)
    sides = []
    for name, lines in zip(("source", "target"), texts, strict=True):
        model = learn_pieces(lines, size, **options)
        (folder / f"{name}.spm").write_bytes(model)
        cutter = sentencepiece.SentencePieceProcessor(model_proto=model)
        sides.append({cutter.id_to_piece(index) for index in range(3, cutter.get_piece_size())})
    tables = {"vocab": sides[0], "target_vocab": sides[1]} if separate else {"vocab": sides[0] | sides[1]}
    for name, pieces in tables.items():
        ids = {piece: index for index, piece in enumerate(["</s>", "<unk>", *sorted(pieces), *tags, "<pad>"])}
        (folder / f"{name}.json").write_text(json.dumps(ids, ensure_ascii=False))
    settings = {"source_lang": "en", "target_lang": "de", "separate_vocabs": separate}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return transformers.MarianTokenizer.from_pretrained(folder)


def random_marian(tokenizer: Any, dim: int, layers: tuple[int, int], **settings: Any) -> Any:
    targets = len(tokenizer.target_encoder if tokenizer.separate_vocabs else tokenizer.encoder)
    config = transformers.MarianConfig(
        vocab_size=len(tokenizer.encoder),
        decoder_vocab_size=targets,
        share_encoder_decoder_embeddings=not tokenizer.separate_vocabs,
        pad_token_id=min(targets, len(tokenizer.encoder)) - 1,
        decoder_start_token_id=targets - 1,
        d_model=dim,
        encoder_layers=layers[0],
        decoder_layers=layers[1],
        encoder_ffn_dim=dim + 1,
        decoder_ffn_dim=dim - 1,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
        dropout=0,
        **settings,
    )
    model = randomise(transformers.MarianMTModel(config))
    model.generation_config.bad_words_ids = [[targets - 1]]
    return model


def make_like_opus_mt(model: Any) -> Any:
    """Gives the output a bias, and has the decoder start from a zero vector."""
    with torch.no_grad():
        model.final_logits_bias.normal_(0, 0.1)
        model.model.shared.weight[-1] = 0
    return model


def write_m2m_tokenizer(folder: Path, lines: Sequence[str], size: int) -> Any:
    """As published: the ids are fairseq's, and the language codes are in none of the files."""
    folder.mkdir(parents=True)
    model = learn_pieces(lines, size, model_type="bpe")
    (folder / "sentencepiece.bpe.model").write_bytes(model)
    cutter = sentencepiece.SentencePieceProcessor(model_proto=model)
    pieces = sorted(cutter.id_to_piece(index) for index in range(3, cutter.get_piece_size()))
    ids = {piece: index for index, piece in enumerate(["<s>", "<pad>", "</s>", "<unk>", *pieces])}
    (folder / "vocab.json").write_text(json.dumps(ids, ensure_ascii=False))
    return transformers.M2M100Tokenizer.from_pretrained(folder)


def write_nllb_tokenizer(folder: Path, lines: Sequence[str], size: int, codes: Sequence[str] = ()) -> Any:
    """With both a SentencePiece file and tokenizer.json, as published. By default it has all 202 codes."""
    folder.mkdir(parents=True)
    (folder / "sentencepiece.bpe.model").write_bytes(learn_pieces(lines, size, model_type="bpe"))
    specials = list(codes or FAIRSEQ_LANGUAGE_CODES)
    tokenizer = transformers.NllbTokenizer.from_pretrained(folder, additional_special_tokens=specials)
    tokenizer.save_pretrained(folder)
    (folder / "tokenizer.json").write_text(tokenizer.backend_tokenizer.to_str())
    return tokenizer


def random_m2m(size: int, dim: int, layers: int, ffn: int, heads: int) -> Any:
    """The shape of both M2M-100 and NLLB-200. It never writes <pad>, which would have no position."""
    config = transformers.M2M100Config(
        vocab_size=size,
        d_model=dim,
        encoder_layers=layers,
        decoder_layers=layers,
        encoder_ffn_dim=ffn,
        decoder_ffn_dim=ffn,
        encoder_attention_heads=heads,
        decoder_attention_heads=heads,
        dropout=0,
    )
    with transformers.initialization.no_init_weights():
        model = transformers.M2M100ForConditionalGeneration(config)
    model.tie_weights()
    model.generation_config.suppress_tokens = [config.pad_token_id]
    return randomise(model)


def random_t5(size: int, dim: int, layers: tuple[int, int], gated: bool) -> Any:
    """With `gated`, it is like Flan-T5: gated GELU, and an output of its own that is not scaled."""
    config = transformers.T5Config(
        vocab_size=size,
        d_model=dim,
        d_kv=dim // 2 - 1,
        d_ff=dim + 1,
        num_layers=layers[0],
        num_decoder_layers=layers[1],
        num_heads=2,
        relative_attention_num_buckets=8,
        relative_attention_max_distance=12,
        feed_forward_proj="gated-gelu" if gated else "relu",
        tie_word_embeddings=not gated,
        decoder_start_token_id=0,
        dropout_rate=0,
    )
    model = transformers.T5ForConditionalGeneration(config)
    if gated:
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
    return randomise(model, gain=1)  # Its attention is not scaled, so more would magnify rounding.


def bert_config(size: int, dim: int, layers: int, **settings: Any) -> Any:
    return transformers.BertConfig(
        vocab_size=size,
        hidden_size=dim,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=dim + 1,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
        **settings,
    )
