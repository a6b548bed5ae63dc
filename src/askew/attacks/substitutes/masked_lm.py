"""BERT-Attack's substitutes (Li et al. 2020): what a masked language model predicts with the word in view."""

from functools import cache, lru_cache
from typing import Any

import torch

from askew.attacks.substitutes import replacements
from askew.cache import Cache
from askew.english.forms import lemmas
from askew.english.stop_words import STOP_WORDS
from askew.errors import InputError
from askew.hub import helper, identity
from askew.text import Edit, Span, Utterance

CONTEXT = 240  # characters on either side of a word, so that any text fits in 512 tokens
MAX_PIECES = 4
BEAM = 2048  # most sequences of pieces are no words, so the beam is far wider than the list wanted


class MaskedLM:
    def __init__(self, name: str, count: int, device: str) -> None:
        self._count = count
        self._tokenizer, self._network = helper(name, "MaskedLM", device, "--masked-lm FOLDER")
        self._pieces: list[str] = self._tokenizer.convert_ids_to_tokens(range(len(self._tokenizer)))
        self._continues = torch.tensor([piece.startswith("##") for piece in self._pieces])
        if not self._continues.any():
            raise InputError(f"--masked-lm {name}: only models with a WordPiece vocabulary, like BERT's, will do")
        self._cache = Cache("masked-lm", 1, identity(name), count)
        self._read = lru_cache(maxsize=32)(self._read_sentence)

    def edits(self, utterance: Utterance, word: Span) -> list[Edit]:
        return replacements(utterance, word, self.substitutes(utterance.punctuated(), word))

    def substitutes(self, sentence: str, word: Span) -> list[str]:
        offset = max(0, word.start - CONTEXT)
        key = (sentence[offset : word.start + CONTEXT], word.start - offset, word.end - offset)
        return self._cache.get([key], lambda keys: [self._predict(*key) for key in keys])[0]

    @torch.inference_mode()
    def _read_sentence(self, sentence: str) -> tuple[list[list[int]], Any]:
        inputs = self._tokenizer(
            sentence, return_offsets_mapping=True, split_special_tokens=True, truncation=True, return_tensors="pt"
        )
        spans = inputs.pop("offset_mapping")[0].tolist()
        logits = self._network(**inputs.to(self._network.device)).logits[0, :, : len(self._pieces)]
        return spans, logits.cpu().log_softmax(-1)  # tokens × vocabulary

    def _predict(self, sentence: str, start: int, end: int) -> list[str]:
        spans, predictions = self._read(sentence)
        rows = predictions[[i for i, (a, b) in enumerate(spans) if a < end and start < b]]
        if len(rows) == 1:
            found = [self._pieces[i] for i in rows[0].topk(min(self._count, len(self._pieces))).indices.tolist()]
        else:
            found = self._beam(rows) if 1 < len(rows) <= MAX_PIECES else []
        return [word for word in found if word.isalpha() and len(word) > 1 and word.lower() not in STOP_WORDS]

    def _beam(self, rows: Any) -> list[str]:
        """Dictionary words of as many pieces as the original, lowest perplexity first."""
        totals, found = torch.zeros(1), [""]
        for position, row in enumerate(rows):
            best = row.masked_fill(self._continues != bool(position), -torch.inf).topk(self._count)
            sums = (totals[:, None] + best.values).flatten()
            totals, chosen = sums.topk(min(BEAM, len(sums)))
            pieces = [self._pieces[i].removeprefix("##") for i in best.indices.tolist()]
            found = [found[i // self._count] + pieces[i % self._count] for i in chosen.tolist()]
        return [word for word in dict.fromkeys(found) if lemmas(word)][: self._count]


load_masked_lm = cache(MaskedLM)
