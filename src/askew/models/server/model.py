"""Models behind a server that speaks OpenAI's chat completions protocol."""

import base64
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from askew.core.dialog import Query
from askew.core.errors import InputError, ModelError
from askew.data.photos import as_jpeg, open_photo
from askew.models.chat import Wording, conversation, shared_length
from askew.models.contract import Model
from askew.models.server.client import Client, Rejected
from askew.models.server.settings import Server

PHOTO_SIDE = 2048
Item = TypeVar("Item")
_PROBE = Query(None, None, "", (), "Is the sky blue?", ())


class ServerModel:
    def __init__(self, name: str, server: Server, wording: Wording, scoring: str, max_tokens: int) -> None:
        self._name, self._wording, self._scoring, self._max_tokens = name, wording, scoring, max_tokens
        self._client, self._concurrency = Client(server), server.concurrency
        self._length_field, self._temperature = "max_tokens", {"temperature": 0}
        self.address = self._client.address
        self.settings: dict[str, Any] = {}

    def start(self) -> None:
        """Find out with one short chat which fields the server takes."""
        while "served_as" not in self.settings:
            try:
                body = self._body(self._messages(_PROBE), min(16, self._max_tokens))
                served = self._client.ask(body, lambda reply: (_text(reply), reply.get("model"))[1], None)
                self.settings |= {"served_as": served, "temperature": self._temperature.get("temperature")}
            except ModelError as error:
                refused = str(error) if isinstance(error, Rejected) else ""
                if "max_completion_tokens" in refused and self._length_field == "max_tokens":
                    self._length_field = "max_completion_tokens"
                elif "temperature" in refused and self._temperature:
                    self._temperature = {}
                else:
                    raise InputError(f"{self.address} does not answer as {self._name} ({error})") from error

    def can_rank(self) -> bool:
        """Some servers ignore the fields that they do not know, so only scores that make sense count."""
        try:
            a, b = self._scores(replace(_PROBE, options=("yes", "seven purple spoons")), None)
        except ModelError:
            return False
        return a != b and max(a, b) < 0

    def keep_replies_in(self, path: Path) -> None:
        self._client.keep_replies_in(path)

    def __call__(self, queries: Sequence[Query], repeat: int = 0) -> list[Any]:
        self.start()
        if any(query.options for query in queries):
            return [self._scores(query, repeat) for query in queries]
        bodies = [self._body(self._messages(query), self._max_tokens) for query in queries]
        return self._each(lambda body: self._client.ask(body, _text, repeat), bodies)

    def _each(self, send: Callable[[Item], Any], items: Sequence[Item]) -> list[Any]:
        with ThreadPoolExecutor(self._concurrency) as pool:
            return list(pool.map(send, items))

    def _body(self, messages: list[dict[str, Any]], max_tokens: int) -> dict[str, Any]:
        return {"model": self._name, "messages": messages, self._length_field: max_tokens, **self._temperature}

    def _messages(self, query: Query) -> list[dict[str, Any]]:
        messages: list[dict[str, Any]] = [
            {"role": r, "content": text} for r, text in conversation(query, self._wording)
        ]
        if query.image:
            first = next(message for message in messages if message["role"] == "user")
            photo = {"type": "image_url", "image_url": {"url": _data_url(query.image)}}
            first["content"] = [photo, {"type": "text", "text": first["content"]}]
        return messages

    def _scores(self, query: Query, repeat: int | None) -> list[float]:
        """vLLM's prompt_logprobs: one request to see where the reply starts, and one an option."""
        messages, fields = self._messages(query), {"return_token_ids": True}
        prompt = self._client.ask(self._body(messages, 1) | fields, _prompt_tokens, repeat)

        def read(reply: Any) -> list[float]:
            tokens = _prompt_tokens(reply)
            start = max(1, shared_length(prompt, tokens))
            if not reply.get("prompt_logprobs") or start == len(tokens):
                raise Rejected("the server gave no log-probabilities for the answer")
            return [float(reply["prompt_logprobs"][at][str(tokens[at])]["logprob"]) for at in range(start, len(tokens))]

        def score(option: str) -> float:
            body = self._body([*messages, {"role": "assistant", "content": option}], 1) | fields
            body |= {"continue_final_message": True, "add_generation_prompt": False, "prompt_logprobs": 0}
            row: list[float] = self._client.ask(body, read, repeat)
            return sum(row) / (len(row) if self._scoring == "mean" else 1)

        return self._each(score, query.options)


def _prompt_tokens(reply: Any) -> Any:
    if reply["choices"] and not reply.get("prompt_token_ids"):
        raise Rejected("the server gave no token ids")
    return reply["prompt_token_ids"]


def _text(reply: Any) -> str:
    """A refusal reads as an empty reply."""
    choice = reply["choices"][0]
    content = choice["message"].get("content") or ""
    if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
        return ""
    text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    return re.sub(r"(?s)^\s*<think>.*?(</think>|$)", "", text).strip()


@lru_cache(maxsize=4)
def _data_url(photo: Path) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(as_jpeg(open_photo(photo, PHOTO_SIDE), 92)).decode()


def load(name: str, server: Server, *, wording: Wording, scoring: str, max_tokens: int) -> Model:
    """Sends nothing yet."""
    remote = ServerModel(name, server, wording, scoring, max_tokens)
    settings = {"name": f"openai:{name}", **wording._asdict(), "scoring": scoring, "max_tokens": max_tokens}
    details = {"base_url": remote.address}
    return Model(f"openai:{name}", remote, server.concurrency, settings, details, tolerance=0.5, remote=remote)
