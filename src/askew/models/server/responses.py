"""What a server's response means: a reply, a refusal, a fault that may pass, or one that will not."""

import json
import re
from collections.abc import Mapping
from typing import Any

from askew.core.errors import ModelError
from askew.core.replies import CutOff, Refusal, ending_of, with_ending
from askew.core.retries import asked_wait, may_pass
from askew.core.secrets import hide, hide_in_reply

_FILTER = re.compile(
    r"content[ _-]?(filter|policy|management)|moderation|flagged|prohibited_content|data_inspection_failed"
    r"|ResponsibleAIPolicy|safety system|guardrail",
    re.IGNORECASE,
)
_LIMIT_REACHED = "output limit was reached"  # OpenAI's 400 when reasoning has used up every token
_NO_PHOTOS = "image input is not supported"  # llama.cpp's 500 when it has no projector
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
_CUT_OFF = ("length", "max_tokens", "model_length")
_REFUSED = ("content_filter", "refusal", "safety", "recitation", "prohibited_content", "sensitive")


class Fault(ModelError):
    def __init__(self, cause: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(cause)
        self.status, self.wait = status, wait


class Passing(Fault):
    """The same request may work later."""


class Rejected(Fault):
    """The server will not take this request, so sending it again is no use."""


class Filtered(Rejected):
    """By a content filter."""


class OutOfTokens(Rejected):
    """The token limit came before any reply."""


class Denied(Fault):
    """The key is refused, or its quota is spent."""


def completion(status: int, headers: Mapping[str, str], text: str) -> Any:
    """The parsed body, or else the fault that it stands for is raised."""
    if not 200 <= status < 300:
        raise _fault(status, headers, text)
    reply = json.loads(text)
    choice = (reply.get("choices") or [{}])[0]
    # A gateway has sent its 200 before the model behind it fails.
    if error := reply.get("error") or choice.get("error"):
        code = error.get("code") if isinstance(error, dict) else None
        if not (isinstance(code, int) and 400 <= code < 600):
            code = 400 if _FILTER.search(str(error)) else 502
        raise _fault(code, headers, json.dumps(error))
    if _finish_reason(choice) in _BROKEN_OFF:
        raise Passing(f"the server broke off its reply (finish_reason {_finish_reason(choice)})")
    return reply


def quoted(text: str) -> str:
    """A line of a body. Secrets go first, as a cut through one would leave a piece too short to know."""
    return hide(" ".join(text[:3000].split()))[:300]


def _fault(status: int, headers: Mapping[str, str], text: str) -> Fault:
    cause, start = f"HTTP {status}: {quoted(text)}", text[:10_000]
    if status in (400, 403, 422, 451) and _FILTER.search(start):
        return Filtered(cause, status)
    if status in (401, 402, 403) or (status == 429 and "insufficient_quota" in start):
        return Denied(cause, status)
    if status == 400 and _LIMIT_REACHED in start:
        return OutOfTokens(cause, status)
    if may_pass(status) and _NO_PHOTOS not in start:
        return Passing(cause, status, asked_wait(headers, start))
    return Rejected(cause, status)


def written(reply: Any) -> str:
    """The whole reply. Reasoning that the server has set apart goes in front, between <think> tags."""
    if isinstance(reply, Filtered | OutOfTokens):
        return Refusal("") if isinstance(reply, Filtered) else CutOff("")
    choice = reply["choices"][0]
    message, reason = choice.get("message") or {}, _finish_reason(choice)
    content = message.get("content") or ""
    parts = [{"text": content}] if isinstance(content, str) else content
    text = "".join(part.get("text", "") for part in parts).strip()
    refusal = message.get("refusal") or "".join(part.get("refusal", "") for part in parts)
    reasoning = message.get("reasoning_content") or message.get("reasoning")
    if isinstance(reasoning, str) and reasoning.strip():
        text = f"<think>{reasoning.strip()}</think>\n{text}".strip()
    if reason in _CUT_OFF:
        text = CutOff(text)
    elif refusal or reason.startswith(_REFUSED) or not message:
        if not message and choice.keys() & {"text", "delta"}:
            raise ValueError("a completion of another kind")
        text = Refusal(refusal or text)
    return with_ending(hide_in_reply(text), ending_of(text))


def _finish_reason(choice: Any) -> str:
    return str(choice.get("finish_reason") or "").lower()
