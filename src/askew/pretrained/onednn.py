"""Quicker matrix products for the helper networks on x86 processors."""

from functools import partial
from typing import Any


def use_onednn(network: Any) -> None:
    """Send the linear layers through the operator that `torch.compile` uses. Results differ only by rounding.

    The weights stay where they are, in their file: rearranging them would be a little quicker, but needs a second copy.
    """
    import torch

    x86 = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    for layer in network.modules() if x86 else ():
        if type(layer) is torch.nn.Linear and layer.weight.is_cpu and layer.weight.dtype == torch.float32:
            layer.forward = partial(_product, torch.ops.mkldnn._linear_pointwise, layer)


def _product(operator: Any, layer: Any, states: Any) -> Any:
    return operator(states, layer.weight, layer.bias, "none", [], "")
