from dataclasses import dataclass
from typing import Annotated

import askew
from askew.cli.options.groups import panel
from askew.cli.options.model import server_of
from askew.models.contract import Model
from askew.models.server.settings import Server

_judge = panel("Judge")


@dataclass
class JudgeOptions:
    judge: Annotated[
        str | None,
        _judge("For written answers: default (built in), rule (the older one), hf:NAME, openai:NAME or file.py:name."),
    ] = None
    server: Annotated[Server | None, server_of("judge")] = None

    def load(self) -> Model | str | None:
        if self.judge is None or not self.judge.startswith("openai:"):
            return self.judge
        if self.server is None:
            raise askew.InputError(f"the judge {self.judge} needs --judge-base-url URL")
        return askew.load_model(self.judge, prompt="", server=self.server)
