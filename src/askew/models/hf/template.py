"""Queries to tokens, through the model's own chat template."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from askew.core.dialog import Query
from askew.core.text import defuse
from askew.data.photos import open_photo
from askew.models.chat import Message, Wording, conversation, shared_length


class Template:
    def __init__(self, processor: Any, wording: Wording, sees: bool) -> None:
        self._processor, self._wording, self._sees = processor, wording, sees
        self.tokenizer = processor.tokenizer if sees else processor
        added = self.tokenizer.added_tokens_decoder.values()
        self._markers = [token.content for token in added if token.special or token.content[0] in "<["]
        self.answer_tokens = lru_cache(maxsize=100_000)(self._answer_tokens)

    def photo(self, query: Query) -> Path | None:
        return query.image if self._sees else None

    def text(self, query: Query, answer: str | None = None) -> str:
        """The chat up to where the assistant's reply starts or, given that reply, up to where it ends."""
        messages = conversation(query, self._wording) + ([] if answer is None else [Message("assistant", answer)])
        chat: list[dict[str, Any]] = []
        for role, text in messages:
            content: Any = defuse(text, self._markers)
            if self._sees:
                content = [{"type": "text", "text": content}]
                if self.photo(query) and role == "user" and all(earlier["role"] != "user" for earlier in chat):
                    content.insert(0, {"type": "image"})
            chat.append({"role": role, "content": content})
        rendered: str = self._processor.apply_chat_template(chat, tokenize=False, add_generation_prompt=answer is None)
        # A space before the reply belongs to its first token; white space after the end marker is not its own.
        return rendered.rstrip(" ") if answer is None else rendered.rstrip()

    def tokens(self, text: str) -> list[int]:
        """Without the photo: its marker stays one token."""
        ids: list[int] = self.tokenizer(text, add_special_tokens=False)["input_ids"]
        return ids

    def inputs(self, text: str, photo: Path | None) -> Any:
        """Everything that a plain forward pass takes."""
        if photo is None:
            return self.tokenizer(text, add_special_tokens=False, return_tensors="pt", return_token_type_ids=False)
        return self._processor(text=text, images=[open_photo(photo)], add_special_tokens=False, return_tensors="pt")

    def _answer_tokens(self, answer: str) -> tuple[int, ...]:
        """A reply's tokens do not depend on the chat before it; the check of the fast path confirms that."""
        query = Query(None, None, "", (), "what is it", ())
        whole = self.tokens(self.text(query, answer))
        return tuple(whole[shared_length(whole, self.tokens(self.text(query))) :])
