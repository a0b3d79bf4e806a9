"""Records what PyTorch's recurrent layers and Llama's attention compute, for tests to compare ours with.

Usage: tools/bench/run record_torch_cells tests/samples/cells
"""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch.nn.utils.rnn import pack_sequence
from transformers import LlamaConfig
from transformers.models.llama.modeling_llama import LlamaAttention, LlamaRotaryEmbedding

INPUT, HIDDEN, LENGTHS = 5, 9, (4, 3, 1)


def record(layer: torch.nn.RNNBase) -> dict[str, torch.Tensor]:
    """Weights, a ragged batch in packed order, its outputs, and the gradients for a random dy."""
    packed = pack_sequence([torch.randn(length, INPUT) for length in LENGTHS])
    x = packed.data.requires_grad_()
    y = layer(packed)[0].data
    dy = torch.randn_like(y)
    y.backward(dy)
    assert x.grad is not None
    tensors = {"x": x, "y": y, "dy": dy, "dx": x.grad}
    for name, weight in layer.named_parameters():
        assert weight.grad is not None
        tensors |= {name: weight, f"d_{name}": weight.grad}
    return {name: torch.atleast_2d(tensor.detach()) for name, tensor in tensors.items()}


def record_llama() -> dict[str, torch.Tensor]:
    """Causal attention over one sentence, with rotary positions and four heads that share two."""
    length, dim = 7, 24
    config = LlamaConfig(
        hidden_size=dim, num_attention_heads=4, num_key_value_heads=2, attn_implementation="eager"
    )
    layer = LlamaAttention(config, 0)
    x = 2 * torch.randn(1, length, dim)
    angles = LlamaRotaryEmbedding(config)(x, torch.arange(length)[None])
    y = layer(x, angles, torch.full((1, 1, length, length), -torch.inf).triu(1))[0]
    tensors = {"x": x[0], "y": y[0], **dict(layer.named_parameters())}
    return {name: tensor.detach() for name, tensor in tensors.items()}


def main() -> None:
    torch.manual_seed(1)
    for cell in (torch.nn.RNN, torch.nn.LSTM, torch.nn.GRU):
        save_file(record(cell(INPUT, HIDDEN)), Path(sys.argv[1]) / f"{cell.__name__.lower()}.safetensors")
    save_file(record_llama(), Path(sys.argv[1]) / "llama.safetensors")


if __name__ == "__main__":
    main()
