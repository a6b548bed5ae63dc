"""Wrapping a PyTorch model. Put your own network and text preparation in place of `Network`.

askew eval val.json --model examples/pytorch_model.py:Ranker --model-arg checkpoint=weights.pt --out runs/mine
"""

import zlib

import torch
from torch import nn

import askew

BUCKETS = 4096


class Network(nn.Module):
    """A stand-in that embeds a text as a bag of hashed words."""

    def __init__(self) -> None:
        super().__init__()
        self.words = nn.EmbeddingBag(BUCKETS, 64)

    def forward(self, texts: list[str]) -> torch.Tensor:
        rows = [[zlib.crc32(word.encode()) % BUCKETS for word in text.lower().split()] for text in texts]
        ids = torch.tensor([i for row in rows for i in row], dtype=torch.long, device=self.words.weight.device)
        lengths = torch.tensor([len(row) for row in rows], device=ids.device)
        return self.words(ids, lengths.cumsum(0) - lengths)  # texts × 64


class Ranker:
    """askew builds this once, with the values of --model-arg, and then calls it with batches of queries."""

    def __init__(self, checkpoint: str, device: str = "cpu") -> None:
        self.network = Network()
        self.network.load_state_dict(torch.load(checkpoint, map_location="cpu", weights_only=True))
        self.network.to(device).eval()  # with dropout on, a flip may be noise

    @torch.inference_mode()
    def __call__(self, queries: list[askew.Query]) -> list[torch.Tensor]:
        # Text arrives as it is in the data: tokenise it here, exactly as in training.
        dialogs = [" ".join([q.caption, *(text for turn in q.history for text in turn), q.question]) for q in queries]
        contexts = self.network(dialogs)
        # Logits, not probabilities: a row a query, in the order of its options.
        return [self.network(list(q.options)) @ context for q, context in zip(queries, contexts, strict=True)]
