from dataclasses import dataclass
from typing import Annotated

import askew
from askew.cli.options.groups import panel
from askew.models.contract import Model

_judge = panel("Judge")


@dataclass
class JudgeOptions:
    judge: Annotated[str | None, _judge("For written answers: rule (default), hf:, openai: or file.py:name.")] = None
    judge_base_url: Annotated[str | None, _judge("That of an openai: judge.", metavar="URL")] = None
    judge_key_variable: Annotated[str, _judge("Holds its key. Default: JUDGE_API_KEY.", metavar="NAME")] = (
        "JUDGE_API_KEY"
    )

    def load(self) -> Model | str | None:
        if not (self.judge or "").startswith("openai:"):
            return self.judge
        if self.judge is None or self.judge_base_url is None:
            raise askew.InputError(f"the judge {self.judge} needs --judge-base-url URL")
        server = askew.Server(base_url=self.judge_base_url, key_variable=self.judge_key_variable)
        return askew.load_model(self.judge, prompt="", server=server)
