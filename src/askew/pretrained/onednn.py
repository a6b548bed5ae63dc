"""Quicker matrix products for the helper networks on x86 processors."""

from functools import partial
from typing import Any

ROWS = 64  # the number of tokens that rearranged weights are tuned for


def use_onednn(network: Any, rearrange: bool = False) -> None:
    """Send the linear layers through the operator that `torch.compile` uses. Results differ only by rounding.

    Rearranging the weights once makes a pass over few tokens quicker still, but takes the memory for a second copy.
    """
    import torch

    x86 = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    for layer in network.modules() if x86 else ():
        is_plain = type(layer) is torch.nn.Linear and (rearrange or "forward" not in vars(layer))
        if is_plain and layer.weight.is_cpu and layer.weight.dtype == torch.float32:
            weight = layer.weight.detach()
            weight = torch.ops.mkldnn._reorder_linear_weight(weight, ROWS) if rearrange else weight
            layer.forward = partial(_product, weight, layer.bias)


def _product(weight: Any, bias: Any, states: Any) -> Any:
    import torch

    return torch.ops.mkldnn._linear_pointwise(states, weight, bias, "none", [], "")
