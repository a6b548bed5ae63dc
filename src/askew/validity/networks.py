"""What two pretrained models make of a change. Results are kept on disk."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch

from askew.pretrained.hub import helper, identity
from askew.pretrained.onednn import use_onednn
from askew.storage.cache import Cache
from askew.validity.changes import Change

BATCH = 16
Item = TypeVar("Item")


def _batched(compute: Callable[[list[Item]], Any]) -> Callable[[list[Item]], list[Any]]:
    """Texts of like length go together, so that little of a batch is padding."""

    @torch.inference_mode()
    def run(items: list[Item]) -> list[Any]:
        order = sorted(range(len(items)), key=lambda i: len(str(items[i])))
        found: dict[int, Any] = {}
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            found |= dict(zip(batch, compute([items[i] for i in batch]).tolist(), strict=True))
        return [found[i] for i in range(len(items))]

    return run


class _Network:
    name: str
    head: str
    cache_name: str  # part of every cache key, so a new name would lose what users have cached

    def __init__(self, device: str) -> None:
        self._tokenizer, self._network = helper(self.name, self.head, device)
        use_onednn(self._network)
        self._cache = Cache(self.cache_name, 1, identity(self.name))

    def _inputs(self, *texts: list[str], **options: Any) -> Any:
        settings = {"padding": True, "truncation": True, "max_length": 512, "split_special_tokens": True}
        return self._tokenizer(*texts, return_tensors="pt", **settings, **options).to(self._network.device)


class Fluency(_Network):
    name, head, cache_name = "HuggingFaceTB/SmolLM2-135M", "CausalLM", "Fluency"

    def log_probabilities(self, texts: Sequence[str]) -> list[float]:
        """Of each text as the start of a line."""
        return self._cache.get(texts, _batched(self._compute))

    def _compute(self, texts: list[str]) -> Any:
        self._tokenizer.pad_token = self._tokenizer.eos_token
        inputs = self._inputs([f"\n{text[:1].upper()}{text[1:]}" for text in texts])
        logits = self._network(**inputs, use_cache=False).logits[:, :-1]
        picked = logits.gather(2, inputs["input_ids"][:, 1:, None])[..., 0] - logits.logsumexp(-1)
        return (picked * inputs["attention_mask"][:, 1:]).sum(1)


class Context(_Network):
    name, head, cache_name = "google-bert/bert-base-uncased", "MaskedLM", "Context"

    def cosines(self, changes: Sequence[Change]) -> list[list[float]]:
        """Of the word and its substitute in BERT's layers 0, 6 and 11, and of the other words in layer 11."""
        return self._cache.get(changes, _batched(self._compute))

    def _compute(self, changes: list[Change]) -> Any:
        pairs = [((change.before, change.word), (change.after, change.substitute)) for change in changes]
        sides = list(dict.fromkeys(side for pair in pairs for side in pair))
        inputs = self._inputs([sentence for sentence, _ in sides], return_offsets_mapping=True)
        starts, ends = inputs.pop("offset_mapping").unbind(-1)  # sides × tokens
        states = self._network.base_model(**inputs, output_hidden_states=True).hidden_states
        spans = torch.tensor([span[:2] for _, span in sides], device=starts.device)
        own = (starts < spans[:, 1:]) & (ends > spans[:, :1])
        parts = [(0, own), (6, own), (11, own), (11, ~own & (ends > 0))]
        vectors = torch.stack([(states[layer] * mask[..., None]).sum(1) for layer, mask in parts], 1)
        before, after = (vectors[[sides.index(pair[side]) for pair in pairs]] for side in (0, 1))
        return torch.cosine_similarity(before, after, dim=-1)
