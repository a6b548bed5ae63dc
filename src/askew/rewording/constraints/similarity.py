"""Sentence similarity to the original utterance."""

import math
from collections.abc import Sequence
from typing import Literal

from askew.core.dialog import Query
from askew.core.text import Rewording
from askew.pretrained.encoder import Encoder


class Similarity:
    name = "similarity"

    def __init__(self, encoder: Encoder, threshold: float, scale: Literal["cosine", "angular"]) -> None:
        self._encoder, self._threshold, self._scale = encoder, threshold, scale

    def values(self, rewordings: Sequence[Rewording]) -> list[float]:
        cosines = self._encoder.cosines([rewording.sentences for rewording in rewordings])
        return cosines if self._scale == "cosine" else [1 - math.acos(max(-1, min(1, c))) for c in cosines]

    def admits(self, rewordings: Sequence[Rewording], context: Query) -> list[bool]:
        return [value >= self._threshold for value in self.values(rewordings)]
