"""Where requests go and with which credentials. Every credential is remembered here, so that it can be hidden."""

import base64
import os
import re
from typing import NamedTuple

import httpx

from askew.core.errors import InputError
from askew.core.secrets import HIDDEN, remember, without_secrets
from askew.models.server.settings import Server

# Some gateways have the key in the path. Such a part has a long run of letters and digits, or is a UUID.
_RANDOM = re.compile(r"(?=[a-z]*\d)[a-z\d]{16}|[\da-f]{8}(-[\da-f]{4}){3}", re.IGNORECASE)


class Endpoint(NamedTuple):
    url: httpx.URL
    headers: dict[str, str]
    address: str  # to show and to store


def endpoint(server: Server) -> Endpoint:
    if not re.fullmatch(r"[A-Za-z_][\w.]*", server.key_variable):
        raise InputError("the key variable is the name of an environment variable, such as OPENAI_API_KEY, not the key")
    key = os.environ.get(server.key_variable, "").strip()
    headers = {**({"Authorization": f"Bearer {key}"} if key else {}), **server.headers}
    if not all(text.isascii() and text.isprintable() for text in (*headers, *headers.values())):
        raise InputError(f"${server.key_variable} or a header holds a character that HTTP does not allow")
    try:
        base = httpx.URL(server.base_url)
    except httpx.InvalidURL:  # its message may quote a password
        raise InputError("the base URL is no address; in a password, write / as %2F, # as %23 and ? as %3F") from None

    in_path = [part for part in base.path.split("/") if _RANDOM.search(part) or (len(key) >= 8 and key in part)]
    remember(key, *server.headers.values(), *in_path, *(value for _, value in base.params.multi_items()))
    if base.userinfo:
        remember(base.password or base.username, base64.b64encode(f"{base.username}:{base.password}".encode()).decode())
    path = "/".join(HIDDEN if part in in_path else without_secrets(part) for part in base.path.split("/"))
    url = base.copy_with(path=base.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions")
    return Endpoint(url, headers, f"{base.scheme}://{base.netloc.decode()}{path}")
