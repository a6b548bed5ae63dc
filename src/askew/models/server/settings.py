"""The options of a server."""

import json
from typing import Annotated, Any

from pydantic import Field, field_validator

from askew.core.options import Help, Settings

_SET_BY_ASKEW = ("model", "messages", "stream", "n")


class Server(Settings):
    """How to reach an `openai:` model. A run stores only the address and the extra body, both without secrets."""

    heading = "Server"

    base_url: Annotated[str, Help("Such as http://127.0.0.1:8000/v1.", "URL")] = Field(
        pattern=r"^https?://[^/]", repr=False
    )
    key_variable: Annotated[str, Help("The environment variable that holds the key.", "NAME")] = "OPENAI_API_KEY"
    headers: Annotated[dict[str, str], Help("An extra header; repeatable.", "NAME:VALUE", "--header", ":")] = Field(
        default={}, repr=False
    )
    extra_body: Annotated[
        dict[str, Any], Help('Fields to add to each request, such as {"reasoning_effort": "low"}.', "JSON")
    ] = Field(default={}, repr=False)
    concurrency: Annotated[int, Help("Most requests at once.")] = Field(default=4, ge=1, le=100)
    timeout: Annotated[float, Help("Seconds a request.")] = Field(default=120, gt=0)
    retries: Annotated[int, Help("After a request fails.")] = Field(default=4, ge=0)
    max_requests: Annotated[int | None, Help("Stop after so many; the same command resumes.")] = Field(
        default=None, ge=0
    )
    photo_check: Annotated[bool, Help("Before a run with photos, make sure that they reach the model.")] = True

    @field_validator("extra_body", mode="before")
    @classmethod
    def _json_object(cls, given: Any) -> Any:
        try:
            fields = json.loads(given) if isinstance(given, str) else given
            json.dumps(fields, allow_nan=False)
        except (ValueError, TypeError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise ValueError('should be a JSON object, such as {"reasoning_effort": "low"}')
        if taken := [name for name in _SET_BY_ASKEW if fields.get(name) not in (None, 1 if name == "n" else False)]:
            raise ValueError(f"cannot set {taken[0]}, which askew decides")
        return {name: value for name, value in fields.items() if name not in _SET_BY_ASKEW}
