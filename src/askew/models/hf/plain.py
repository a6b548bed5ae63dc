"""The plain path: what transformers does by itself. The other paths are checked against it."""

import torch

from askew.core.dialog import Query
from askew.models.hf.network import Network, Written, log_probabilities
from askew.models.hf.template import Template


class PlainPasses:
    """One ordinary pass an option, and one call of `generate` an answer, each with the photo and the whole chat."""

    def __init__(self, network: Network, template: Template) -> None:
        self._network, self._template = network, template

    def score(self, queries: list[Query]) -> list[list[list[float]]]:
        return [[self._score(query, option) for option in query.options] for query in queries]

    def write(self, queries: list[Query], most: int) -> list[Written]:
        return [self._write(query, most) for query in queries]

    def _score(self, query: Query, option: str) -> list[float]:
        _, answer = self._template.finished(query, option)
        inputs = self._template.inputs(query, option)
        self._network.check_length(inputs["input_ids"].shape[1])
        return log_probabilities(self._network.logits(len(answer) + 1, **inputs)[:-1], list(answer))

    def _write(self, query: Query, most: int) -> Written:
        network = self._network
        inputs = network.placed(self._template.inputs(query))
        start = inputs["input_ids"].shape[1]
        network.check_length(start + most)
        greedy = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0}
        limits = {"max_new_tokens": most, "eos_token_id": network.stops}
        found = network.module.generate(**inputs, **greedy, **limits, output_logits=True, return_dict_in_generate=True)
        tokens = found.sequences[0, start:].tolist()
        return Written(tokens, log_probabilities(torch.cat(found.logits).float(), tokens))
