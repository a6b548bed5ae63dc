"""Scoring the options of queries with one of the paper's networks."""

import logging
from collections.abc import Mapping, Sequence
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from askew.classic.folder import Config, Stored
from askew.classic.networks.base import Asked, Image
from askew.classic.tokens import Vocabulary
from askew.core.catalogue import MODELS
from askew.core.dialog import Features, ImageId, Query
from askew.core.errors import InputError, ModelError
from askew.data.features import FeatureFile

log = logging.getLogger("askew")


def as_tokens(stored: Stored, image: Image, caption: str, history: Sequence[tuple[str, str]], question: str) -> Asked:
    """A round as the network reads it, in training and in scoring alike."""
    words = stored.vocabulary
    entries = (words.caption(caption, closed=stored.network.closed_caption), *(_pair(words, *turn) for turn in history))
    return Asked(image, entries, (*(words.question(earlier) for earlier, _ in history), words.question(question)))


_pair = lru_cache(maxsize=4096)(Vocabulary.pair)  # the rewordings of a round share its history


class Scorer:
    def __init__(self, stored: Stored) -> None:
        self.config, self.vocabulary, self.network = stored
        self._stored = stored

    def asked(self, queries: Sequence[Query]) -> list[Asked]:
        images: dict[int, Image] = {}  # the rewordings of a round share one array
        rounds = []
        for query in queries:
            features = query.features if self.config.features else None
            if id(features) not in images:
                images[id(features)] = self._image(features)
            rounds.append(as_tokens(self._stored, images[id(features)], query.caption, query.history, query.question))
        return rounds

    def _image(self, features: Features | None) -> Image:
        channels = self.config.sizes.channels
        if features is not None and (features.shape[1:] != (channels,) or not len(features)):
            raise ModelError(f"the image's features have the shape {features.shape}, not regions × {channels}")
        return Image(features)

    @torch.inference_mode()
    def __call__(self, queries: Sequence[Query]) -> list[Tensor]:
        lists = list(dict.fromkeys(query.options for query in queries))
        if not all(lists):
            raise InputError(f"{MODELS[self.config.model].title} only ranks candidates; `askew prepare` builds them")
        # Options with the same tokens are scored once, so that they tie exactly.
        tokens = {options: [self.vocabulary.answer(option) for option in options] for options in lists}
        column = {option: number for number, option in enumerate(dict.fromkeys(t for o in lists for t in tokens[o]))}
        columns = {options: torch.tensor([column[option] for option in tokens[options]]) for options in lists}
        padded = pad_sequence([columns[query.options] for query in queries], batch_first=True).to(self.network.device)
        scores = self.network.scores(self.asked(queries), list(column), padded).cpu()
        return [row[: len(query.options)] for row, query in zip(scores, queries, strict=True)]


def check_features(config: Config, name: str, features: Mapping[ImageId, Features] | None) -> None:
    """Refuse features other than those that the model was trained on."""
    if not MODELS[config.model].reads_image:
        return
    if config.features is None:
        raise InputError(f"{name} reads images but was trained blind, so it runs only with --without image")
    if features is None:
        raise InputError(f"{name} reads image features: give --features FILE, or --without image to run it blind")
    if not isinstance(features, FeatureFile) or features.kind == config.features:
        return
    fault = f"{name} was trained on {config.features}, but {features} holds {features.kind}"
    # A checkpoint does not say which file it was trained on: its layout is only what its authors used.
    only_layout = features.kind.model_copy(update={"layout": config.features.layout}) == config.features
    if config.origin == "trained" or not only_layout:
        raise InputError(fault)
    log.warning("%s. Unless they are the same extraction, its scores mean little.", fault)
