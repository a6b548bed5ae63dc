"""Chat logs in the OpenAI messages and the LLaVA conversations layouts."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from askew.core.dialog import Dialog, ImageId, Turn
from askew.core.errors import InputError
from askew.data.photos import PhotoFinder, RemotePhoto
from askew.data.turns import column
from askew.storage.files import checked_text

_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "gpt": "assistant"}
_ROLES |= {"system": "system", "developer": "system"}
_TEXT_PARTS = ("text", "input_text", "output_text")
_MARKER = re.compile(r"\s*<image>\s*")


class NotReplayable(Exception):
    """The conversation is more than text about one photo. The message says how."""


def messages_of(entry: Mapping[str, Any]) -> Any:
    return entry.get("messages", entry.get("conversations"))


def dialog_from_chat(entry: Mapping[str, Any], name: ImageId, where: str, photos: PhotoFinder) -> Dialog:
    messages = messages_of(entry)
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        raise InputError(f'{where}: "messages" or "conversations" should be a list of objects')
    if entry.get("video"):
        raise NotReplayable("it has a video")
    listed = entry.get("image") or entry.get("images") or []
    images = list(listed) if isinstance(listed, list) else [listed]
    system = []
    texts: list[str] = []  # the user's and the assistant's in turn
    for message in messages:
        role, (text, attached) = _role(message), _content(message, where)
        if role == "user" and listed and "<image>" in text:  # where the photo goes, in LLaVA's layout
            text, attached = _MARKER.sub(" ", text).strip(), attached or images[:1]
        if attached and (role != "user" or len(texts) > 1) and not set(map(str, attached)) <= set(map(str, images)):
            raise NotReplayable("it has a second photo" if images else "its photo comes after the first turn")
        images += attached
        if role == "system":
            system.append(text)
        elif (role == "user") == (len(texts) % 2 == 0):
            texts.append(text)
        elif texts:  # two messages in a row from one side
            texts[-1] = f"{texts[-1]}\n{text}".strip()
        else:
            raise NotReplayable("the assistant speaks first")
    if len(set(map(str, images))) > 1:
        raise NotReplayable("it has a second photo")
    if not texts:
        raise NotReplayable("it has no question")
    try:
        image = photos.find(images[0], where) if images else None
    except RemotePhoto as error:
        raise NotReplayable("its photo is a web address, and no file of that name is among the photos") from error
    answers = [*texts[1::2], None]
    turns = tuple(Turn(question, answer or None) for question, answer in zip(texts[::2], answers, strict=False))
    caption = checked_text(entry.get("caption") or "", f"{where}: the caption")
    return Dialog(name, caption, turns, image, system="\n".join(system))


def _speaker(message: Mapping[str, Any]) -> str:
    return column(str(message.get("role", message.get("from"))))


def _role(message: Mapping[str, Any]) -> str:
    role = _speaker(message)
    if message.get("tool_calls") or message.get("function_call") or role.startswith(("tool", "function", "observ")):
        raise NotReplayable("it has a tool call")
    if role not in _ROLES:
        raise NotReplayable(f"it has a message from {role!r:.30}")
    return _ROLES[role]


def _content(message: Mapping[str, Any], where: str) -> tuple[str, list[Any]]:
    """A message's text and its photos."""
    content: Any = message.get("content", message.get("value"))
    if content is None and _ROLES.get(_speaker(message)) == "user":
        raise InputError(f'{where}: a message of the user has no "content" or "value"')
    content = content or ""
    texts, images = [], list(message.get("images") or [])
    for part in content if isinstance(content, list) else [content]:
        kind = part.get("type") if isinstance(part, dict) else None
        if kind is None or kind in _TEXT_PARTS:
            texts.append(checked_text(part.get("text") if isinstance(part, dict) else part, f"{where}: a message"))
        elif kind in ("image_url", "input_image", "image"):
            source = next(filter(None, (part.get(key) for key in ("image_url", "image", "url", "path"))), None)
            images += [source.get("url") if isinstance(source, dict) else source] if source else []
        else:
            raise NotReplayable(f"it has content of the type {kind!r:.30}")
    return "\n".join(texts).strip(), images


def reword_questions(entry: Mapping[str, Any], reword: Callable[[str], str]) -> None:
    """Change the user's texts in place, around any photo marker."""

    def around_markers(text: str) -> str:
        parts = re.split(f"({_MARKER.pattern})", text)
        return "".join(reword(part) if part.strip() and at % 2 == 0 else part for at, part in enumerate(parts))

    for message in messages_of(entry):
        if _ROLES.get(_speaker(message)) == "user":
            key = "content" if "content" in message else "value"
            parts = message.get(key)
            for holder, name in [(part, "text") for part in parts] if isinstance(parts, list) else [(message, key)]:
                if isinstance(holder, dict) and isinstance(holder.get(name), str):
                    holder[name] = around_markers(holder[name])
