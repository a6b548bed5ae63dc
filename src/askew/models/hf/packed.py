"""Quicker matrix products on x86 processors.

A plain linear layer rearranges its weights for the processor in every pass, which for a few tokens costs as much as
the product. Here oneDNN rearranges them once, by the two operators that `torch.compile` uses for this.
"""

from typing import Any

import torch

# The projections of attention and of the feed-forward layers, by their usual names, and the output layer.
PROJECTIONS = {f"{name}_proj" for name in "q k v o out qkv gate up down gate_up".split()} | {"fc1", "fc2", "lm_head"}
ROWS = 32  # the number of tokens that the arrangement is tuned for


class PackedLinear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.in_features, self.out_features, self.bias = linear.in_features, linear.out_features, linear.bias
        self._packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), ROWS)

    @property
    def weight(self) -> Any:
        """For the few networks that reach into a layer."""
        return self._packed.to_dense()

    def forward(self, states: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(states, self._packed, self.bias, "none", [], "")


def pack(network: Any) -> None:
    """Replace the layers one by one, so that there are never two copies of the weights."""
    x86 = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if not x86 or network.device.type != "cpu" or network.dtype != torch.float32:
        return
    for name in [name for name, layer in network.named_modules() if type(layer) is torch.nn.Linear]:
        if name.rpartition(".")[2] in PROJECTIONS:
            network.set_submodule(name, PackedLinear(network.get_submodule(name)))
