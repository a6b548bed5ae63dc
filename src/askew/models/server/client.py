"""Requests to a chat server: bounded in number and time, retried, and never paid for twice."""

import json
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from random import random
from typing import Any

import httpx

from askew.core.errors import InputError, ModelError, Stopped, describe
from askew.models.server.settings import Server
from askew.storage.cache import digest
from askew.storage.files import append_line, json_lines, mend_last_line

MAX_REPLY_BYTES = 50 << 20
LONGEST_WAIT = 60  # seconds, whatever Retry-After says
GIVE_UP_AFTER = 20  # requests in a row that failed for good


class Rejected(ModelError):
    """The server will not take this request, so sending it again is no use."""


class _Retry(Exception):
    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class Client:
    def __init__(self, server: Server) -> None:
        self._server = server
        key = os.environ.get(server.key_variable, "").strip()
        self._secrets = [secret for value in (key, *server.headers.values()) for secret in value.split()[-1:]]
        try:
            base = httpx.URL(server.base_url)
            headers = {**({"Authorization": f"Bearer {key}"} if key else {}), **server.headers}
            if not all(text.isascii() and text.isprintable() for text in (*headers, *headers.values())):
                raise InputError(f"${server.key_variable} or a --header holds a character that HTTP does not allow")
            self._http = httpx.Client(headers=headers, timeout=server.timeout)
        except httpx.InvalidURL as error:
            raise InputError(f"--base-url is no address ({error})") from error
        self._url = base.copy_with(path=base.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions")
        self.address = f"{base.scheme}://{base.netloc.decode()}{base.path}"  # without a password or a query
        self._lock = threading.Lock()
        self._sent = self._failures = 0
        self._replies: dict[str, Any] = {}
        self._journal: Path | None = None
        self._unwritten: list[str] = []

    def keep_replies_in(self, path: Path) -> None:
        mend_last_line(path)
        earlier = [line for _, line in json_lines(path)] if path.exists() else []
        self._replies = {line["key"]: line["reply"] for line in earlier if line.get("key")}
        self._journal = path
        self._note(None)

    def ask(self, body: dict[str, Any], read: Callable[[Any], Any], repeat: int | None) -> Any:
        """`read` of the reply. Another `repeat` is asked afresh, and a `repeat` of None is never kept."""
        key = None if repeat is None else digest([body, repeat])
        if key in self._replies:
            return self._replies[key]
        for attempt in range(self._server.retries + 1):
            try:
                return self._attempt(body, read, key)
            except _Retry as retry:
                cause = str(retry)
                if attempt < self._server.retries:
                    backoff = 0.25 * 2**attempt * (1 + random())
                    time.sleep(min(LONGEST_WAIT, backoff if retry.wait is None else retry.wait))
        self._failures += 1
        raise ModelError(f"{cause}, on the last of {self._server.retries + 1} tries")

    def _attempt(self, body: dict[str, Any], read: Callable[[Any], Any], key: str | None) -> Any:
        with self._lock:
            if self._server.max_requests is not None and self._sent >= self._server.max_requests:
                raise Stopped(f"the cap of {self._server.max_requests:,} requests is reached", by_user=True)
            if self._failures >= GIVE_UP_AFTER:
                raise Stopped(f"{GIVE_UP_AFTER} requests in a row failed", by_user=False)
            self._sent += 1
        line: dict[str, Any] = {}
        try:
            text = self._post(body)
            try:
                reply = json.loads(text)
                found = read(reply)
                usage = reply.get("usage") or {}
                line = {name: int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens")}
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise _Retry(f"the server's reply is no chat completion: {text[:120]!r}") from None
            self._failures = 0
            if key:
                line |= {"key": key, "reply": found}
                self._replies[key] = found
            return found
        finally:
            self._note(line)

    def _post(self, body: dict[str, Any]) -> str:
        deadline, content = time.monotonic() + self._server.timeout, bytearray()
        try:
            with self._http.stream("POST", self._url, json=body) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline or len(content) > MAX_REPLY_BYTES:
                        raise _Retry("the server's reply did not end")
        except httpx.TimeoutException:
            raise _Retry(f"no reply within {self._server.timeout:g} s") from None
        except httpx.HTTPError as error:
            raise _Retry(self._redacted(describe(error))) from None
        status, text = response.status_code, self._redacted(content.decode(errors="replace"))
        if response.is_success:
            return text
        cause = f"HTTP {status}: {' '.join(text.split())[:300]}"
        if status in (401, 403) or (status == 429 and "insufficient_quota" in text):
            raise InputError(f"{self.address} refuses, with the key in ${self._server.key_variable} ({cause})")
        if status in (408, 409, 429) or status >= 500:
            wait = response.headers.get("Retry-After", "")
            raise _Retry(cause, float(wait) if wait.replace(".", "", 1).isdecimal() else None)
        raise Rejected(cause)

    def _redacted(self, text: str) -> str:
        """Servers echo keys in their errors. A very short value is no secret, and would garble replies."""
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]") if len(secret) >= 8 else text
        return text

    def _note(self, line: dict[str, Any] | None) -> None:
        """A line a request. Those of the probe wait until there is a run folder."""
        with self._lock:
            self._unwritten += [] if line is None else [json.dumps(line)]
            while self._journal and self._unwritten:
                append_line(self._journal, self._unwritten.pop(0))
