from dataclasses import dataclass
from typing import Annotated, Any

import askew
from askew.cli.options.model import server_of
from askew.models.contract import Model
from askew.models.server.settings import Server

WRITER_TOKENS = 1024  # a writer's reply is a list of questions, not a short answer


@dataclass
class WriterOptions:
    server: Annotated[Server | None, server_of("writer")] = None

    def load(self, name: str | None) -> Model | None:
        """`name` is that of --writer."""
        served = name is not None and name.startswith("openai:")
        if served and self.server is None:
            raise askew.InputError(f"the writer {name} needs --writer-base-url URL")
        if self.server and not served:
            raise askew.InputError("--writer-base-url goes with --writer openai:NAME")
        if name is None:
            return None
        chat: dict[str, Any] = {"prompt": "", "max_tokens": WRITER_TOKENS} if served or name.startswith("hf:") else {}
        return askew.load_model(name, server=self.server, **chat)
