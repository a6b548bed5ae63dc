"""Hugging Face chat models, with or without vision."""

import logging
from collections.abc import Sequence
from typing import Any, Literal

import torch
import transformers

from askew.dialog import Query
from askew.errors import InputError, describe
from askew.hub import choose_device, identity, pretrained
from askew.models.contract import Model
from askew.models.hf.passes import CachedPasses, PlainPasses, TooLongForCache
from askew.models.hf.template import Template

log = logging.getLogger("askew")
OPTION = "--model hf:FOLDER"


class ChatModel:
    """Scores an option by its log-probability as the assistant's whole reply, end of turn included."""

    def __init__(self, network: Any, template: Template, scoring: str, tolerance: float, fast: bool) -> None:
        self._scoring, self._tolerance = scoring, tolerance
        self._plain = PlainPasses(network, template)
        self._fast = CachedPasses(network, template) if fast else None
        self._checked = False
        self.details: dict[str, Any] = {"device": str(network.device), "fast_path": fast}

    @torch.inference_mode()
    def __call__(self, queries: Sequence[Query]) -> list[list[float]]:
        return [
            [sum(row) / (len(row) if self._scoring == "mean" else 1) for row in self._log_probabilities(query)]
            for query in queries
        ]

    def _log_probabilities(self, query: Query) -> list[list[float]]:
        """For each option, that of each of its tokens."""
        try:
            if self._fast and not self._checked:
                self._check_fast_path(self._fast, query)
            if self._fast:
                return self._fast.score(query, query.options)
        except TooLongForCache:
            if self.details["fast_path"] is True:
                log.warning("Dialogs longer than this model's attention window take one plain pass an option.")
            self.details["fast_path"] = "within the attention window"
        return self._plain.score(query, query.options)

    def _check_fast_path(self, fast: CachedPasses, query: Query) -> None:
        by_length = sorted(query.options, key=lambda option: (len(option), option))
        sample = list(dict.fromkeys([by_length[0], by_length[len(by_length) // 2], by_length[-1]]))
        expected = self._plain.score(query, sample)  # a failure here is the round's, not the fast path's
        try:
            # Twice, since the second pass is the one that reuses the cache.
            found = fast.score(query, sample) + fast.score(query, sample)
            gap = max(abs(sum(a) - sum(b)) for a, b in zip(found, expected * 2, strict=True))
            fault = None if gap <= self._tolerance else f"its scores differ from plain ones by {gap:.3g}"
        except TooLongForCache:
            raise
        except Exception as error:  # an architecture may refuse a tree mask or a cropped cache in any way
            fault = describe(error)
        self._checked = True
        if fault:
            log.warning("This model cannot take the fast path (%s), so each option takes a plain pass.", fault)
            self._fast, self.details["fast_path"] = None, False


def load(
    name: str,
    *,
    device: str,
    dtype: str,
    prompt: str,
    scoring: Literal["sum", "mean"],
    split_images: bool,
    fast: bool,
) -> Model:
    if dtype not in ("float32", "float16", "bfloat16"):
        raise InputError(f"--dtype is float32, float16 or bfloat16, not {dtype}")
    if scoring not in ("sum", "mean"):
        raise InputError(f"--scoring is sum or mean, not {scoring}")
    place = choose_device(device)
    config = pretrained(transformers.AutoConfig.from_pretrained, name, OPTION)
    sees = hasattr(config, "vision_config")
    reader = transformers.AutoProcessor if sees else transformers.AutoTokenizer
    processor = pretrained(reader.from_pretrained, name, OPTION)
    if not getattr(processor, "chat_template", None):
        raise InputError(f"hf:{name} has no chat template; use its instruction-tuned version, or wrap it in Python")
    if sees and hasattr(processor.image_processor, "do_image_splitting"):
        processor.image_processor.do_image_splitting = split_images
    architecture = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
    network = pretrained(architecture.from_pretrained, name, OPTION, dtype=getattr(torch, dtype)).to(place).eval()
    tolerance = 1e-3 if dtype == "float32" else 0.5
    chat = ChatModel(network, Template(processor, prompt, sees), scoring, tolerance, fast)
    return Model(
        f"hf:{name}",
        chat,
        batch_size=1,  # a query is already a batch of options, and the search may stop after any query
        settings={
            "name": f"hf:{identity(name)}",
            "dtype": dtype,
            "prompt": prompt,
            "scoring": scoring,
            "split_images": split_images,
        },
        details=chat.details,
        tolerance=tolerance,
        needs_photo=sees,
    )
