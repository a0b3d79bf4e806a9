"""Records what PyTorch's recurrent layers compute, for the test that compares ours with them.

Usage: tools/bench/run record_torch_cells tests/samples/cells
"""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch.nn.utils.rnn import pack_sequence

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


def main() -> None:
    torch.manual_seed(1)
    for cell in (torch.nn.RNN, torch.nn.LSTM, torch.nn.GRU):
        save_file(record(cell(INPUT, HIDDEN)), Path(sys.argv[1]) / f"{cell.__name__.lower()}.safetensors")


if __name__ == "__main__":
    main()
