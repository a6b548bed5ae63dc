"""A network as the passes use it."""

import inspect
from typing import Any, NamedTuple, Protocol, TypeAlias

import torch

from askew.core.dialog import Query
from askew.core.errors import ModelError

Tokens: TypeAlias = tuple[int, ...]


class PastTheWindow(Exception):
    """A tree's mask knows nothing of sliding windows, so it is only right for chats that fit in one."""


class Written(NamedTuple):
    tokens: list[int]  # the last one is a stop token, unless the limit came first
    log_probabilities: list[float]


class Passes(Protocol):
    """A way to a network's replies. All ways give the same ones, but for rounding."""

    def score(self, queries: list[Query]) -> list[list[list[float]]]:
        """Log-probabilities: queries × options × tokens."""

    def write(self, queries: list[Query], most: int) -> list[Written]:
        """The likeliest token each time, and at most `most` of them."""


class Network:
    def __init__(self, module: Any, stops: list[int]) -> None:
        ends = module.generation_config.eos_token_id
        self.module = module
        self.stops = [token for token in (*(ends if isinstance(ends, list) else [ends]), *stops) if token is not None]
        # Weights that accelerate keeps off the GPU are on no device until a pass needs them.
        self.device = torch.device("cpu") if module.device.type == "meta" else module.device
        self.dtype = module.dtype
        self._config = module.config.get_text_config()
        self.vocabulary: int = self._config.vocab_size
        # Some layers see only so many tokens.
        windows = (getattr(self._config, name, None) for name in ("sliding_window", "attention_chunk_size"))
        self.window: int | None = min(filter(None, windows), default=None)
        self._arguments = inspect.signature(module.forward).parameters

    def logits(self, last: int, cache: Any = None, **inputs: Any) -> torch.Tensor:
        """One pass. Only the last tokens get logits: last × vocabulary."""
        if "logits_to_keep" in self._arguments:
            inputs["logits_to_keep"] = last
        if cache is not None:  # transformers renamed this argument during version 5
            inputs["cache" if "cache" in self._arguments else "past_key_values"] = cache
        logits: torch.Tensor = self.module(**self.placed(inputs), use_cache=cache is not None).logits
        return logits[0, -last:].float()

    def placed(self, inputs: Any) -> dict[str, Any]:
        def move(value: Any) -> Any:
            if not isinstance(value, torch.Tensor):
                return value
            return value.to(self.device, self.dtype if value.is_floating_point() else value.dtype)

        return {name: move(value) for name, value in inputs.items()}

    def check_length(self, length: int) -> None:
        limit = getattr(self._config, "max_position_embeddings", None)
        if limit and length > limit:
            raise ModelError(f"the dialog takes {length} tokens, and the model reads at most {limit}")

    def goes_on(self, written: Written, most: int) -> bool:
        return len(written.tokens) < most and not (written.tokens and written.tokens[-1] in self.stops)


def log_probabilities(logits: torch.Tensor, tokens: list[int]) -> list[float]:
    """Of one token for each row of logits."""
    return (logits[range(len(tokens)), tokens] - logits.logsumexp(-1)).tolist()
