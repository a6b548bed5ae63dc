"""The cache of a chat's start, photo included, which is kept from one call to the next."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import torch
from transformers import DynamicCache

from askew.core.dialog import Query
from askew.models.chat import shared_length
from askew.models.hf.network import Network, PastTheWindow, Tokens
from askew.models.hf.template import Template


class Prefix:
    """The photo has a pass of its own, and the text after it is read in blocks of a fixed size.

    How a pass rounds depends on what else is in it. With fixed blocks the cache does not depend on earlier calls,
    to the last bit, so a resumed run gives the answers of an unbroken one.
    """

    def __init__(self, network: Network, template: Template) -> None:
        self._network, self._template = network, template
        self._block = 32 if network.device.type == "cpu" else 256  # on a GPU, 256 tokens cost little more than one
        self._clear()

    def __len__(self) -> int:
        return self._opening + len(self._held)

    def _clear(self) -> None:
        self.cache = self._empty_cache()
        self._photo: object = None
        self._marked: Tokens = ()  # the chat up to the photo's end, with the photo's marker as one token
        self._opening = 0  # how many tokens that is with the photo's own
        self._shift = 0  # from a later token's place in the chat to its position
        self._held: Tokens = ()  # the blocks after the photo

    def _empty_cache(self) -> Any:
        return DynamicCache()  # with no config it keeps every token, even past a sliding window, so it can be cut

    @contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except PastTheWindow:
            raise  # between two passes
        except BaseException:
            self._clear()  # a pass that broke off leaves the layers' caches at different lengths
            raise

    def by_photo(self, queries: Sequence[Query], chats: Sequence[Tokens], room: int) -> Iterator[dict[int, Tokens]]:
        """For each photo in turn, cache what its chats share, and give the rest of each chat by its number."""
        photos = [self._template.photo_stamp(query) for query in queries]
        waiting = list(range(len(chats)))

        def fits(n: int) -> bool:
            return photos[n] == self._photo and chats[n][: len(self._marked)] == self._marked

        while waiting:
            first = waiting[0]
            if not fits(first):
                self._open(queries[first])
            rests = {n: chats[n][len(self._marked) :] for n in waiting if n == first or fits(n)}
            self._network.check_length(self._opening + max(map(len, rests.values())) + room)
            self._hold(rests[first][: min(shared_length(rests[first], rest[:-1]) for rest in rests.values())])
            yield {n: rest[len(self._held) :] for n, rest in rests.items()}
            waiting = [n for n in waiting if n not in rests]

    def logits(
        self, last: int, cache: Any, tokens: Sequence[int], depths: Sequence[int], **inputs: Any
    ) -> torch.Tensor:
        """A pass over tokens that stand `depths` places after the prefix."""
        positions = torch.tensor([depths]) + len(self) + self._shift
        return self._network.logits(last, cache, input_ids=torch.tensor([tokens]), position_ids=positions, **inputs)

    def rewind(self) -> None:
        """Drop whatever was read after the prefix."""
        if surplus := self.cache.get_seq_length() - len(self):
            self.cache.crop(-surplus)

    def _shorten(self, length: int) -> None:
        self._held = self._held[:length]
        self.rewind()

    def _hold(self, tokens: Tokens) -> None:
        block = self._block
        self._shorten(shared_length(self._held, tokens) // block * block)
        for end in range(len(self._held) + block, len(tokens) + 1, block):
            self.logits(1, self.cache, tokens[end - block : end], range(block))
            self._held = tokens[:end]

    def _open(self, query: Query) -> None:
        self._clear()
        if (photo := self._template.photo_stamp(query)) is None:
            return
        marked, inputs = self._template.opening(query)
        self._network.check_length(inputs["input_ids"].shape[1])
        self._network.logits(1, self.cache, **inputs)
        self._photo, self._marked, self._opening = photo, marked, inputs["input_ids"].shape[1]
        # In Qwen-VL and its like, a photo takes up fewer positions than it has tokens.
        shift = getattr(self._network.module.base_model, "rope_deltas", None)
        self._shift = 0 if shift is None else int(shift)


class CopiedPrefix(Prefix):
    """In the network's own kind of cache, which may be one that cannot be cut back, such as a recurrent state."""

    def _empty_cache(self) -> Any:
        return DynamicCache(config=self._network.module.config)

    def _clear(self) -> None:
        super()._clear()
        self._after_photo = self._empty_cache()

    def _open(self, query: Query) -> None:
        super()._open(query)
        self._after_photo = deepcopy(self.cache)

    def _shorten(self, length: int) -> None:
        if length < len(self._held):
            self.cache, self._held = deepcopy(self._after_photo), ()
