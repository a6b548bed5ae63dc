"""Hugging Face chat models, with or without vision."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import torch
import transformers

from askew.core.dialog import Query
from askew.core.errors import InputError, describe
from askew.models.chat import Wording
from askew.models.contract import Model, Pruner
from askew.models.hf.passes import CachedPasses, PlainPasses, TooLongForCache
from askew.models.hf.template import Template
from askew.pretrained.hub import choose_device, identity, pretrained

log = logging.getLogger("askew")
OPTION = "--model hf:FOLDER"


class ChatModel:
    """Scores an option by its log-probability as the assistant's whole reply, end of turn included, or writes one."""

    def __init__(
        self, network: Any, template: Template, *, scoring: str, max_tokens: int, tolerance: float, fast: bool
    ) -> None:
        self._scoring, self._max_tokens, self._tolerance = scoring, max_tokens, tolerance
        self._template, ends = template, network.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        self._stops = [token for token in (*ends, *template.answer_tokens("yes")[-1:]) if token is not None]
        self._plain = PlainPasses(network, template)
        self._fast = CachedPasses(network, template) if fast else None
        self._checked = False
        self.details: dict[str, Any] = {"device": str(network.device), "fast_path": fast}

    @torch.inference_mode()
    def __call__(self, queries: Sequence[Query]) -> list[list[float] | str]:
        return [self._by_the_best_path(query) for query in queries]

    @torch.inference_mode()
    def bounds(self, queries: Sequence[Query], defended: str, likely: Sequence[str]) -> Sequence[Any]:
        with suppress(TooLongForCache):
            if self._fast and not self._checked:
                self._check_fast_path(self._fast, queries[0])
            if self._fast:
                return self._fast.bounds(queries, defended, likely)
        return self(queries)

    def _reply(self, passes: PlainPasses | CachedPasses, query: Query) -> list[float] | str:
        if query.options:
            return [
                sum(row) / (len(row) if self._scoring == "mean" else 1) for row in passes.score(query, query.options)
            ]
        written = passes.write(query, self._max_tokens, self._stops)
        return str(self._template.tokenizer.decode(written, skip_special_tokens=True)).strip()

    def _by_the_best_path(self, query: Query) -> list[float] | str:
        try:
            if self._fast and not self._checked:
                self._check_fast_path(self._fast, query)
            if self._fast:
                return self._reply(self._fast, query)
        except TooLongForCache:
            if self.details["fast_path"] is True:
                log.warning("Dialogs longer than this model's attention window take one plain pass an option.")
            self.details["fast_path"] = "within the attention window"
        return self._reply(self._plain, query)

    def _check_fast_path(self, fast: CachedPasses, query: Query) -> None:
        by_length = sorted(query.options or ["I think so."], key=lambda option: (len(option), option))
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
    wording: Wording,
    scoring: str,
    max_tokens: int,
    split_images: bool,
    fast: bool,
) -> Model:
    if dtype not in ("float32", "float16", "bfloat16"):
        raise InputError(f"--dtype is float32, float16 or bfloat16, not {dtype}")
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
    template = Template(processor, wording, sees)
    chat = ChatModel(network, template, scoring=scoring, max_tokens=max_tokens, tolerance=tolerance, fast=fast)
    return Model(
        f"hf:{name}",
        chat,
        batch_size=1,  # a query is already a batch of options, and the search may stop after any query
        settings={
            "name": f"hf:{identity(name)}",
            "dtype": dtype,
            **wording._asdict(),
            "max_tokens": max_tokens,
            "scoring": scoring,
            "split_images": split_images,
        },
        details=chat.details,
        tolerance=tolerance,
        needs_photo=sees,
        deterministic=True,
        pruner=Pruner(chat.bounds, batch_size=8) if fast and scoring == "sum" else None,
    )
