"""Posting one request, within a time limit, over a connection that is kept for the next."""

import asyncio
from http.cookiejar import CookieJar
from typing import Any

import httpx

from askew.core.errors import describe
from askew.core.secrets import hide, remember
from askew.models.server.endpoint import Endpoint
from askew.models.server.responses import Passing

MAX_REPLY_BYTES = 50 << 20


class Connections:
    """Each has an httpx client of its own: one shared pool spends time on every connection for every request."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint, self._timeout = endpoint, timeout
        self._certificates, self._cookies = httpx.create_ssl_context(), CookieJar()
        self._idle: list[httpx.AsyncClient] = []

    async def post(self, body: dict[str, Any]) -> tuple[httpx.Response, str]:
        """The response and its text."""
        http, content = self._idle.pop() if self._idle else self._new(), bytearray()
        try:
            async with asyncio.timeout(self._timeout), http.stream("POST", self._endpoint.url, json=body) as response:
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise Passing("the server's reply did not end")
        except TimeoutError:
            raise Passing(f"no reply within {self._timeout:g} s") from None
        except httpx.HTTPError as error:
            raise Passing(hide(describe(error))) from None
        finally:
            self._idle.append(http)
        if not response.is_success:  # an error may echo a cookie that the server itself has set
            remember(*(cookie.value or "" for cookie in self._cookies))
        return response, content.decode(errors="replace")

    def _new(self) -> httpx.AsyncClient:
        headers = self._endpoint.headers
        return httpx.AsyncClient(headers=headers, cookies=self._cookies, verify=self._certificates, timeout=None)
