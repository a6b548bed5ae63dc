"""The options of a server."""

from typing import Annotated

from pydantic import Field

from askew.core.options import Help, Settings


class Server(Settings):
    """How to reach an `openai:` model. None of it is stored with a run but the address."""

    heading = "Server"

    base_url: Annotated[str, Help("Such as http://127.0.0.1:8000/v1.", "URL")] = Field(pattern=r"^https?://[^/]")
    key_variable: Annotated[str, Help("Holds the key.", "NAME")] = "OPENAI_API_KEY"
    headers: Annotated[dict[str, str], Help("An extra header; repeatable.", "NAME:VALUE", "--header", ":")] = Field(
        default={}, repr=False
    )
    concurrency: Annotated[int, Help("Most requests at once.")] = Field(default=4, ge=1, le=100)
    timeout: Annotated[float, Help("Seconds a request.")] = Field(default=120, gt=0)
    retries: Annotated[int, Help("After a request fails.")] = Field(default=4, ge=0)
    max_requests: Annotated[int | None, Help("Stop after so many; the same command resumes.")] = Field(
        default=None, ge=0
    )
