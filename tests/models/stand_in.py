"""A stand-in for a chat server, on loopback."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import askew
from askew import Dialog, Turn
from conftest import reply, serving


def completion(text, finish_reason="stop", prompt_tokens=10, **message):
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    return {"model": "m-1", "choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 2}}


def question_of(body):
    content = [message for message in body["messages"] if message["role"] == "user"][-1]["content"]
    return (content if isinstance(content, str) else content[-1]["text"]).splitlines()[-1]


@contextmanager
def stand_in(respond):
    """`respond(question, body)` gives a text, or the arguments of `reply`. Yields the address and the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body |= {"headers": dict(self.headers), "path": self.path}
            requests.append(body)
            response = respond(question_of(body), body)
            if response is not None:
                reply(self, *((completion(response),) if isinstance(response, str) else response))

    with serving(Handler) as url:
        yield url + "/v1", requests


def served(url, **settings):
    return askew.load_model("openai:m", server=askew.Server(base_url=url, **settings))


def dialogs(count=1):
    return [Dialog(n, f"photo {n}", (Turn("is it sunny", "yes"),)) for n in range(count)]
