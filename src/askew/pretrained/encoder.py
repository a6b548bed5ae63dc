"""Sentence embeddings and their cosines."""

import textwrap
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from askew.core.text import defuse
from askew.pretrained.hub import choose_device, identity, pretrained
from askew.pretrained.onednn import use_onednn
from askew.storage.cache import Cache

CHUNK = 400  # characters; encoders cut long texts off, and would not see an edit near the end


class Encoder:
    def __init__(self, name: str, device: str) -> None:
        from sentence_transformers import SentenceTransformer

        self._model = pretrained(SentenceTransformer, name, "--encoder FOLDER", device=str(choose_device(device)))
        use_onednn(self._model, rearrange=True)
        self._markers = self._model.tokenizer.all_special_tokens
        self._cache = Cache("cosine", 1, identity(name))

    def cosines(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self._cache.get(pairs, self._compute)

    def _compute(self, pairs: list[tuple[str, str]]) -> list[float]:
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        unit = dict(zip(texts, self.embed(texts), strict=True))
        # Rounded, so that the make-up of a batch does not reorder candidates.
        return [round(float(np.dot(unit[a], unit[b])), 4) for a, b in pairs]

    def embed(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        """Unit vectors."""
        chunks = [textwrap.wrap(defuse(text, self._markers), CHUNK) or [""] for text in texts]
        distinct = list(dict.fromkeys(chunk for parts in chunks for chunk in parts))
        encoded = self._model.encode(distinct, batch_size=128, normalize_embeddings=True, show_progress_bar=False)
        vector = dict(zip(distinct, encoded, strict=True))
        totals = [np.sum([(len(part) + 1) * vector[part] for part in parts], axis=0) for parts in chunks]
        return [total / np.linalg.norm(total) for total in totals]


load_encoder = cache(Encoder)
