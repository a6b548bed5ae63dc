"""Queries to tokens, through the model's own chat template."""

from dataclasses import dataclass, field
from functools import lru_cache
from math import sqrt
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from askew.core.dialog import Query
from askew.core.text import defuse
from askew.data.photos import open_photo
from askew.models.chat import Message, Wording, conversation, shared_length
from askew.models.hf.network import Tokens

ANY_QUERY = Query(None, None, "", (), "what is it", ())


class Answered(NamedTuple):
    """A finished chat in two parts. The second is scored."""

    prompt: Tokens
    answer: Tokens


class Reply(NamedTuple):
    """An answer's tokens. Some templates open a finished reply otherwise than one that is yet to be written."""

    replaces: int  # how many of the prompt's last tokens
    tokens: Tokens

    def after(self, prompt: Tokens) -> Answered:
        return Answered(prompt[: len(prompt) - self.replaces], self.tokens)


@dataclass(frozen=True)
class Photos:
    """How a photo is shown to the model."""

    max_pixels: int | None = None
    options: dict[str, bool] = field(default_factory=dict)  # the processor's own

    def open(self, path: Path) -> Image.Image:
        photo = open_photo(path)
        if self.max_pixels and (scale := sqrt(self.max_pixels / (photo.width * photo.height))) < 1:
            size = max(1, int(photo.width * scale)), max(1, int(photo.height * scale))
            return photo.resize(size, Image.Resampling.LANCZOS)
        return photo


class Template:
    def __init__(self, processor: Any, wording: Wording, sees: bool, photos: Photos | None = None) -> None:
        self._processor, self._wording, self._sees, self._photos = processor, wording, sees, photos or Photos()
        self.tokenizer = tokenizer = processor.tokenizer if sees else processor
        added = tokenizer.added_tokens_decoder.items()
        self._markers = {number: token.content for number, token in added if token.special or token.content[0] in "<["}
        self._padding = {tokenizer.bos_token_id, tokenizer.pad_token_id}
        self.reply = lru_cache(maxsize=100_000)(self._reply)
        self._end = ""
        if not self._closing():  # as in LLaVA-1.5, which was trained to end a reply with EOS
            self._end = tokenizer.eos_token or ""
        self.stops = self._closing()

    def photo(self, query: Query) -> Path | None:
        return query.image if self._sees else None

    def photo_stamp(self, query: Query) -> object:
        """Differs between photos, also where one was written over another."""
        photo = self.photo(query)
        if photo is None or not photo.exists():
            return photo
        return photo, photo.stat().st_mtime_ns, photo.stat().st_size

    def text(self, query: Query, answer: str | None = None) -> str:
        """The chat up to where the assistant's reply starts or, given that reply, up to where it ends."""
        messages = conversation(query, self._wording) + ([] if answer is None else [Message("assistant", answer)])
        markers = list(self._markers.values())
        chat: list[dict[str, Any]] = []
        for role, text in messages:
            content: Any = defuse(text, markers)
            if self._sees:
                content = [{"type": "text", "text": content}]
                if self.photo(query) and role == "user" and all(earlier["role"] != "user" for earlier in chat):
                    content.insert(0, {"type": "image"})
            chat.append({"role": role, "content": content})
        rendered: str = self._processor.apply_chat_template(chat, tokenize=False, add_generation_prompt=answer is None)
        # A space before the reply belongs to its first token; white space after the end marker is not its own.
        return rendered.rstrip(" ") if answer is None else rendered.rstrip() + self._end

    def tokens(self, text: str) -> Tokens:
        """Without the photo: its marker stays one token."""
        return tuple(self.tokenizer(text, add_special_tokens=self._lacks_start(text))["input_ids"])

    def prompt(self, query: Query) -> Tokens:
        return self.tokens(self.text(query))

    def finished(self, query: Query, answer: str) -> Answered:
        whole = self.tokens(self.text(query, answer))
        start = shared_length(whole, self.prompt(query))
        return Answered(whole[:start], whole[start:])

    def inputs(self, query: Query, answer: str | None = None) -> Any:
        """Everything that a plain forward pass takes."""
        text, photo = self.text(query, answer), self.photo(query)
        options = {"add_special_tokens": self._lacks_start(text), "return_tensors": "pt"}
        if photo is None:
            return self.tokenizer(text, return_token_type_ids=False, **options)
        return self._processor(text=text, images=[self._photos.open(photo)], **self._photos.options, **options)

    def opening(self, query: Query) -> tuple[Tokens, dict[str, Any]]:
        """The chat up to the photo's end: its tokens with the photo's marker as one, and the inputs of its pass."""
        marked, inputs = self.prompt(query), self.inputs(query)
        shape = inputs["input_ids"].shape
        # What follows the photo is alike in both. So is the marker, where the photo's tokens are copies of it.
        after = shared_length(marked[::-1], inputs["input_ids"][0].tolist()[::-1])
        after -= marked[-after] in self._markers
        cut = {name: value[:, : shape[1] - after] for name, value in inputs.items() if _shape(value) == shape}
        return marked[: len(marked) - after], {**inputs, **cut}

    def decode(self, tokens: list[int]) -> str:
        """Special tokens stay, since some mark where reasoning ends or the answer stands."""
        return str(self.tokenizer.decode([token for token in tokens if token not in self._padding])).strip()

    def _lacks_start(self, text: str) -> bool:
        """A processor adds BOS unless its template wrote it. A text model leaves BOS to its template."""
        return self._sees and not (self.tokenizer.bos_token and text.startswith(self.tokenizer.bos_token))

    def _reply(self, answer: str) -> Reply:
        """A reply's tokens do not depend on the chat before it; the check of the fast path confirms that."""
        prompt, tokens = self.finished(ANY_QUERY, answer)
        return Reply(len(self.prompt(ANY_QUERY)) - len(prompt), tokens)

    def _closing(self) -> list[int]:
        """The markers that follow a reply."""
        after = self.text(ANY_QUERY, "yes").rpartition("yes")[2]
        return [
            token for token in self.tokenizer(after, add_special_tokens=False)["input_ids"] if token in self._markers
        ]


def _shape(value: Any) -> Any:
    return getattr(value, "shape", None)
