"""Two ways to the same log-probabilities: plain passes, and cached passes over a prefix tree."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import DynamicCache

from askew.core.dialog import Query
from askew.core.errors import ModelError
from askew.models.chat import shared_length
from askew.models.hf.template import Template
from askew.models.hf.tree import Tokens, Tree

MAX_NODES = 768  # a pass holds nodes × vocabulary logits


class TooLongForCache(Exception):
    """The tree mask knows nothing of sliding windows, so it is only right for chats that fit in one."""


def _check_length(network: Any, length: int) -> None:
    limit = getattr(network.config.get_text_config(), "max_position_embeddings", None)
    if limit and length > limit:
        raise ModelError(f"the dialog takes {length} tokens, and the model reads at most {limit}")


class PlainPasses:
    """One ordinary forward pass an option."""

    def __init__(self, network: Any, template: Template) -> None:
        self._network, self._template = network, template

    def score(self, query: Query, options: Sequence[str]) -> list[list[float]]:
        template, network = self._template, self._network
        prompt = template.tokens(template.text(query))
        rows = []
        for option in options:
            text = template.text(query, option)
            whole = template.tokens(text)
            length = len(whole) - shared_length(whole, prompt)
            inputs = _on_device(template.inputs(text, template.photo(query)), network)
            _check_length(network, inputs["input_ids"].shape[1])
            logits = network(**inputs, use_cache=False).logits[0, -length - 1 : -1]
            rows.append(logits.float().log_softmax(-1)[range(length), whole[-length:]].tolist())
        return rows

    def write(self, query: Query, most: int, stops: list[int]) -> list[int]:
        inputs = _on_device(
            self._template.inputs(self._template.text(query), self._template.photo(query)), self._network
        )
        start = inputs["input_ids"].shape[1]
        _check_length(self._network, start + most)
        greedy = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0}
        written = self._network.generate(**inputs, **greedy, max_new_tokens=most, eos_token_id=stops)
        return [token for token in written[0, start:].tolist() if token not in stops]


class CachedPasses:
    """Encodes a photo once, keeps the keys and values of the chat so far, and scores all options together."""

    def __init__(self, network: Any, template: Template) -> None:
        self._network, self._template = network, template
        self._window = getattr(network.config.get_text_config(), "sliding_window", None)
        # transformers renamed this argument during version 5.
        self._cache_argument = (
            "cache" if "cache" in inspect.signature(network.forward).parameters else "past_key_values"
        )
        self._reset()

    def _reset(self) -> None:
        self._cache = DynamicCache()
        self._cached: list[int] = []  # the tokens in the cache
        self._photo: Path | None = None
        self._marked: list[int] = []  # the chat up to the photo's end, with its marker as one token
        self._expanded: list[int] = []  # the same with the photo's own tokens

    def _forward(self, **inputs: Any) -> Any:
        return self._network(**inputs, **{self._cache_argument: self._cache}, use_cache=True)

    def score(self, query: Query, options: Sequence[str]) -> list[list[float]]:
        answers = [self._template.answer_tokens(option) for option in options]
        found: dict[Tokens, list[float]] = {}
        with self._prompted(query, max(map(len, answers))) as prompt:
            for group in _groups(sorted(set(answers))):
                tree, [rest] = self._tree([prompt], group)
                tree.read((rest, answer) for answer in group)
                found |= {answer: tree.known(rest, answer) for answer in group}
        return [found[answer] for answer in answers]

    def bounds(self, queries: Sequence[Query], defended: str, likely: Sequence[str]) -> list[list[float]]:
        """For rewordings of one round. See `Pruner`."""
        tokens = {option: self._template.answer_tokens(option) for option in queries[0].options}
        room, prompts = max(map(len, tokens.values())), []
        for query in queries:
            with self._prompted(query, room) as prompt:
                prompts.append(prompt)
        with self._prompted(queries[0], room):
            tree, rests = self._tree(prompts, list(tokens.values()))
            rivals = [answer for option, answer in tokens.items() if option != defended]
            tree.settle(rests, rivals, [tokens[option] for option in (defended, *likely)])
        return [[sum(tree.known(rest, tokens[option])) for option in queries[0].options] for rest in rests]

    def write(self, query: Query, most: int, stops: list[int]) -> list[int]:
        """The likeliest token each time."""
        written: list[int] = []
        with self._prompted(query, most) as prompt:
            fresh = prompt[self._rewind(prompt) :]
            while len(written) < most:
                ids = torch.tensor([fresh], device=self._network.device)
                fresh = [int(self._forward(input_ids=ids, logits_to_keep=1).logits[0, -1].argmax())]
                if fresh[0] in stops:
                    break
                written += fresh
        return written

    @contextmanager
    def _prompted(self, query: Query, room: int) -> Iterator[list[int]]:
        try:
            prompt = self._prompt(query)
            _check_length(self._network, len(prompt) + room)
            if self._window and len(prompt) + room > self._window:
                raise TooLongForCache
            yield prompt
        except BaseException:
            self._reset()  # a pass that broke off leaves the layers' caches at different lengths
            raise

    def _rewind(self, prompt: list[int]) -> int:
        """Cut the cache back to the start that it shares with the prompt. The next pass must add the rest."""
        kept = min(shared_length(self._cached, prompt), len(prompt) - 1)
        if surplus := self._cache.get_seq_length() - kept:
            self._cache.crop(-surplus)
        self._cached = prompt
        return kept

    def _prompt(self, query: Query) -> list[int]:
        """The prompt's tokens. If they include a photo, it is in the cache afterwards."""
        text, photo = self._template.text(query), self._template.photo(query)
        marked = self._template.tokens(text)
        if photo != self._photo or marked[: len(self._marked)] != self._marked:
            self._reset()
            if photo is not None:
                self._encode_photo(text, marked, photo)
        return self._expanded + marked[len(self._marked) :]

    def _encode_photo(self, text: str, marked: list[int], photo: Path) -> None:
        inputs = _on_device(self._template.inputs(text, photo), self._network)
        expanded = inputs["input_ids"][0].tolist()
        _check_length(self._network, len(expanded))
        self._forward(**inputs, logits_to_keep=1)
        # What follows the photo is alike in both lists. One token less, as the marker may be the photo's token.
        after = min(shared_length(marked[::-1], expanded[::-1]), len(marked)) - 1
        self._cached, self._photo = expanded, photo
        self._marked, self._expanded = marked[: len(marked) - after], expanded[: len(expanded) - after]

    def _tree(self, prompts: Sequence[list[int]], answers: Sequence[Tokens]) -> tuple[Tree, list[Tokens]]:
        """With what the cache lacks of each prompt. What they all share is read first, and stays in the cache."""
        shared = min(shared_length(prompts[0], prompt[:-1]) for prompt in prompts)
        kept = self._rewind(prompts[0][: shared + 1])
        self._cached = prompts[0][:shared]
        return Tree(self._forward, self._network, kept, answers), [tuple(prompt[kept:]) for prompt in prompts]


def _groups(answers: list[Tokens]) -> Iterator[list[Tokens]]:
    group: list[Tokens] = []
    size = 0
    for answer in answers:
        if group and size + len(answer) > MAX_NODES:
            yield group
            group, size = [], 0
        group.append(answer)
        size += len(answer)
    yield group


def _on_device(inputs: Any, network: Any) -> dict[str, Any]:
    def move(value: Any) -> Any:
        if not isinstance(value, torch.Tensor):
            return value
        return value.to(network.device, network.dtype if value.is_floating_point() else value.dtype)

    return {name: move(value) for name, value in inputs.items()}
