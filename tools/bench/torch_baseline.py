"""PyTorch baseline on Multi30k en->de: training throughput, and BLEU by epoch.

Written as a careful PyTorch user would: length-bucketed batches, fused attention,
fused Adam, logits for real tokens only. The last line printed is JSON.
"""

import argparse
import gzip
import io
import json
import random
import time
from pathlib import Path

import sacrebleu
import sentencepiece
import torch
import torch._dynamo
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

PAD, UNK, BOS, EOS = 0, 1, 2, 3

Pair = tuple[Tensor, Tensor]


class Transformer(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, vocab: int, dim: int, dropout: float, layers: int, ffn: int, heads: int = 4) -> None:
        super().__init__()
        self.dim, self.embed, self.drop = dim, nn.Embedding(vocab, dim), nn.Dropout(dropout)
        self.net = nn.Transformer(dim, heads, layers, layers, ffn, 0.0, batch_first=True, norm_first=True)
        for layer in [*self.net.encoder.layers, *self.net.decoder.layers]:
            for name in ("dropout1", "dropout2", "dropout3"):  # residual dropout only
                if hasattr(layer, name):
                    setattr(layer, name, nn.Dropout(dropout))
        angle = torch.arange(256)[:, None] / 10000 ** (torch.arange(0, dim, 2) / dim)
        self.positions = torch.cat([angle.sin(), angle.cos()], 1)

    def _embed(self, ids: Tensor) -> Tensor:
        return self.drop(self.embed(ids) * self.dim**0.5 + self.positions[: ids.shape[1]])

    def encode(self, source: Tensor) -> Tensor:
        return self.net.encoder(self._embed(source), src_key_padding_mask=source == PAD)

    def decode(self, memory: Tensor, source: Tensor, target: Tensor) -> Tensor:
        mask = nn.Transformer.generate_square_subsequent_mask(target.shape[1])
        return self.net.decoder(
            self._embed(target),
            memory,
            tgt_mask=mask,
            tgt_is_causal=True,
            memory_key_padding_mask=source == PAD,
        )


class Lstm(nn.Module):  # type: ignore[misc, unused-ignore]
    """Context-vector LSTM: the encoder's last state starts the decoder."""

    def __init__(self, vocab: int, dim: int, dropout: float, layers: int) -> None:
        super().__init__()
        self.dim, self.embed, self.drop = dim, nn.Embedding(vocab, dim), nn.Dropout(dropout)
        self.encoder, self.decoder = (nn.LSTM(dim, dim, layers, batch_first=True) for _ in range(2))

    def encode(self, source: Tensor) -> Pair:
        # reversed, so padding comes first and the fused kernel applies
        hidden, cell = self.encoder(self.drop(self.embed(source.flip(1)) * self.dim**0.5))[1]
        return hidden, cell

    def decode(self, state: Pair, _source: Tensor, target: Tensor) -> Tensor:
        return self.drop(self.decoder(self.drop(self.embed(target) * self.dim**0.5), state)[0])


def batches(pairs: list[Pair], tokens: int) -> list[list[Tensor]]:
    order = sorted(pairs, key=lambda p: (len(p[1]), len(p[0]), random.random()))
    groups: list[list[Pair]] = [[]]
    for pair in order:
        if (len(groups[-1]) + 1) * (len(pair[1]) - 1) > tokens:
            groups.append([])
        groups[-1].append(pair)
    random.shuffle(groups)
    return [[pad_sequence(side, batch_first=True) for side in zip(*group, strict=True)] for group in groups]


def greedy(model: nn.Module, pieces: sentencepiece.SentencePieceProcessor, lines: list[str]) -> list[str]:
    model.eval()
    sources = [torch.tensor(pieces.encode(line) + [EOS]) for line in lines]
    order, result = sorted(range(len(lines)), key=lambda i: len(sources[i])), {}
    for start in range(0, len(order), 50):
        chosen = order[start : start + 50]
        source = pad_sequence([sources[i] for i in chosen], batch_first=True)
        memory, target = model.encode(source), torch.full((len(chosen), 1), BOS)
        while target.shape[1] < 1.5 * source.shape[1] + 5 and not (target == EOS).any(1).all():
            best = (model.decode(memory, source, target)[:, -1] @ model.embed.weight.T).argmax(1)
            target = torch.cat([target, best[:, None]], 1)
        for i, ids in zip(chosen, target[:, 1:].tolist(), strict=True):
            result[i] = pieces.decode(ids[: ids.index(EOS)] if EOS in ids else ids)
    model.train()
    return [result[i] for i in range(len(lines))]


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("data", type=Path, help="folder with train.en.gz and the rest")
    for name, default in {
        "test": "test_2016_flickr",
        "arch": "transformer",
        "vocab": 8000,
        "dim": 128,
        "layers": 4,
        "ffn": 256,
        "dropout": 0.1,
        "lr": 0.003,
        "tokens": 2000,
        "epochs": 1,
        "seconds": 0.0,
        "until": 0.0,  # the BLEU at which to stop
        "threads": 2,
    }.items():
        cli.add_argument(f"--{name}", type=type(default), default=default)
    cli.add_argument("--compile", action="store_true", help="with torch.compile, whose own time is left out")
    cli.add_argument("--precision", choices=["fp32", "bf16"], default="fp32", help="bf16 is by autocast")
    args = cli.parse_args()
    torch.set_num_threads(args.threads)
    torch.manual_seed(1)
    random.seed(1)
    torch.set_flush_denormal(True)

    def read(name: str) -> list[str]:
        return gzip.decompress((args.data / f"{name}.gz").read_bytes()).decode().rstrip("\n").split("\n")

    english, german, proto = read("train.en"), read("train.de"), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(english + german),
        model_writer=proto,
        vocab_size=args.vocab,
        model_type="bpe",
        character_coverage=1.0,
        pad_id=PAD,
        unk_id=UNK,
        bos_id=BOS,
        eos_id=EOS,
        minloglevel=2,
    )
    pieces = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())
    pairs = [
        (torch.tensor(s + [EOS]), torch.tensor([BOS] + t + [EOS]))
        for s, t in zip(pieces.encode(english), pieces.encode(german), strict=True)
    ]

    model = (
        Transformer(args.vocab, args.dim, args.dropout, args.layers, args.ffn)
        if args.arch == "transformer"
        else Lstm(args.vocab, args.dim, args.dropout, args.layers)
    )
    nn.init.normal_(model.embed.weight, std=args.dim**-0.5)
    optimizer = torch.optim.AdamW(model.parameters(), args.lr, (0.9, 0.98), weight_decay=0.05, fused=True)

    def states_of(source: Tensor, target: Tensor) -> Tensor:
        return model.decode(model.encode(source), source, target)

    def loss_of(states: Tensor, labels: Tensor) -> Tensor:
        return F.cross_entropy(states @ model.embed.weight.T, labels, label_smoothing=0.1)

    forward = [torch.compile(part, dynamic=True) if args.compile else part for part in (states_of, loss_of)]
    graphs = torch._dynamo.utils.counters["stats"]

    total, step, seen, spent, report = args.epochs * len(batches(pairs, args.tokens)), 0, 0, 0.0, {}
    for epoch in range(1, args.epochs + 1):
        for source, target in batches(pairs, args.tokens):
            began, step, compiled = time.perf_counter(), step + 1, graphs["unique_graphs"]
            real = target[:, 1:] != PAD
            with torch.autocast("cpu", torch.bfloat16, enabled=args.precision == "bf16"):
                loss = forward[1](forward[0](source, target[:, :-1].contiguous())[real], target[:, 1:][real])
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.param_groups[0]["lr"] = args.lr * min(step / 150, 1, 2 * (1 - step / total) + 0.02)
            optimizer.step()
            optimizer.zero_grad()
            if step > 3 and compiled == graphs["unique_graphs"]:
                seen, spent = seen + int(real.sum()), spent + time.perf_counter() - began
            if args.seconds and spent > args.seconds:
                break
        report = {
            "parameters": sum(p.numel() for p in model.parameters()),
            "epoch": epoch,
            "train_seconds": round(spent),
            "target_tokens_per_second": round(seen / spent),
        }
        if args.seconds:
            break
        with torch.no_grad():
            output = greedy(model, pieces, read(f"{args.test}.en"))
        report["greedy_bleu"] = round(sacrebleu.corpus_bleu(output, [read(f"{args.test}.de")]).score, 1)
        if args.until and report["greedy_bleu"] >= args.until:
            break
        if epoch < args.epochs:
            print(json.dumps(report), flush=True)
    print(json.dumps(report))


if __name__ == "__main__":
    main()
