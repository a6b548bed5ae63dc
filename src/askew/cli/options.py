"""The groups of options that several commands share."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

import askew

if TYPE_CHECKING:
    from askew.engine.pool import Crew
    from askew.models.contract import Model

Out = Annotated[Path, Option(metavar="DIR", help="The run folder. The same command resumes it.")]
DryRun = Annotated[bool, Option("--dry-run", help="Say how many requests the run may take, and send none.")]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a dataclass parameter as an option, and hand the command the dataclass."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}

    @wraps(command)
    def gather(**values: Any) -> None:
        built = {name: group(**{f.name: values.pop(f.name) for f in fields(group)}) for name, group in groups.items()}
        command(**built, **values)

    flat = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name in own
        for parameter in (inspect.signature(groups[name]).parameters.values() if name in groups else [own[name]])
    ]
    gather.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return gather


def given(group: object, *besides: str) -> dict[str, Any]:
    """The options that the user set. The library has the defaults."""
    return {name: value for name, value in vars(group).items() if value is not None and name not in besides}


def panel(title: str) -> Callable[..., Any]:
    def option(text: str, *names: str, metavar: str | None = None) -> Any:
        return Option(*names, help=text, rich_help_panel=title, metavar=metavar, show_default=False)

    return option


_data, _rounds, _model, _server, _workers = map(panel, ("Data", "Rounds", "Model", "Server", "Workers"))


@dataclass
class DataOptions:
    data: Annotated[Path, Argument(metavar="DATA", help="VisDial JSON, CSV, TSV, JSON Lines or a chat log.")]
    dense: Annotated[Path | None, _data("Dense annotations, for NDCG.", metavar="FILE")] = None
    images: Annotated[Path | None, _data("The folder of photos.", metavar="DIR")] = None
    features: Annotated[Path | None, _data("Image features in HDF5.", metavar="FILE")] = None

    def load(self) -> "list[askew.Dialog]":
        return askew.load(self.data, **given(self, "data"))


@dataclass
class RoundOptions:
    rounds: Annotated[Literal["all", "dense"] | None, _rounds("All (default), or the densely annotated.")] = None
    limit: Annotated[int | None, _rounds("Take the first rounds.", metavar="ROUNDS")] = None
    sample: Annotated[int | None, _rounds("Draw rounds across dialogs.", metavar="ROUNDS")] = None
    without: Annotated[list[str] | None, _rounds("Withhold an input; repeatable.", metavar="image|history")] = None
    answers: Annotated[
        Literal["ranked", "free", "consistent"] | None,
        _rounds("Rank candidates (default if there are any), write an answer, or only agree with its own."),
    ] = None
    seed: Annotated[int | None, _rounds("For --sample and random word order. Default: 0.")] = None


@dataclass
class ModelOptions:
    model: Annotated[str, _model("hf:NAME, openai:NAME, a model folder, file.py:name or package.module:name.")]
    model_arg: Annotated[list[str] | None, _model("For a Python model; repeatable.", metavar="NAME=VALUE")] = None
    vocabulary: Annotated[Path | None, _model("The words that it knows, to split flips by.", metavar="FILE")] = None
    batch_size: Annotated[int | None, _model("Most queries in one call. Default: 32 for a Python model.")] = None
    device: Annotated[str | None, _model("cpu, cuda, cuda:1, mps. Default: CUDA if there is one.")] = None
    dtype: Annotated[str | None, _model("hf: float32 (default), bfloat16 or float16.")] = None
    prompt: Annotated[str | None, _model("The instruction that opens the chat.")] = None
    system: Annotated[str | None, _model("A system prompt. Default: a chat log's own, or none.")] = None
    max_tokens: Annotated[int | None, _model("Of a written answer. Default: 64 for hf:, 256 for openai:.")] = None
    scoring: Annotated[Literal["sum", "mean"] | None, _model("Of an answer's log-probabilities. Default: sum.")] = None
    split_images: Annotated[bool, _model("hf: cut a photo into tiles, which is far slower.", "--split-images")] = False
    plain_passes: Annotated[bool, _model("hf: one plain pass an option, not the fast path.", "--plain-passes")] = False

    def load(self, server: "ServerOptions") -> "Model":
        arguments = {name: _literal(value) for name, value in pairs(self.model_arg, "=", "--model-arg")}
        return askew.load_model(
            self.model, arguments=arguments, server=server.load(), **given(self, "model", "model_arg")
        )


@dataclass
class ServerOptions:
    base_url: Annotated[str | None, _server("Such as http://127.0.0.1:8000/v1.", metavar="URL")] = None
    key_variable: Annotated[str | None, _server("Holds the key. Default: OPENAI_API_KEY.", metavar="NAME")] = None
    header: Annotated[list[str] | None, _server("An extra header; repeatable.", metavar="NAME:VALUE")] = None
    concurrency: Annotated[int | None, _server("Most requests at once. Default: 4.")] = None
    timeout: Annotated[float | None, _server("Seconds a request. Default: 120.")] = None
    retries: Annotated[int | None, _server("After a request fails. Default: 4.")] = None
    max_requests: Annotated[int | None, _server("Stop after so many; the same command resumes.")] = None

    def load(self) -> "askew.Server | None":
        if not given(self):
            return None
        if self.base_url is None:
            raise askew.InputError(f"--{next(iter(given(self))).replace('_', '-')} goes with --base-url URL")
        return askew.Server(headers=dict(pairs(self.header, ":", "--header")), **given(self, "header"))


@dataclass
class JudgeOptions:
    judge: Annotated[str | None, _model("For written answers: rule (default), hf:, openai: or file.py:name.")] = None
    judge_base_url: Annotated[str | None, _server("That of an openai: judge.", metavar="URL")] = None
    judge_key_variable: Annotated[str, _server("Holds its key. Default: JUDGE_API_KEY.", metavar="NAME")] = (
        "JUDGE_API_KEY"
    )

    def load(self) -> "Model | str | None":
        if not (self.judge or "").startswith("openai:"):
            return self.judge
        if self.judge is None or self.judge_base_url is None:
            raise askew.InputError(f"the judge {self.judge} needs --judge-base-url URL")
        server = askew.Server(base_url=self.judge_base_url, key_variable=self.judge_key_variable)
        return askew.load_model(self.judge, prompt="", server=server)


@dataclass
class WorkerOptions:
    workers: Annotated[int | None, _workers("Processes, each with its own copy of the model.", metavar="N")] = None
    ray: Annotated[str | None, _workers("A Ray cluster. Default: a worker a GPU, or a node.", metavar="ADDRESS")] = None

    def crew(self) -> "Crew":
        from askew.engine.pool import Crew

        return Crew(self.workers, self.ray)


def pairs(texts: list[str] | None, separator: str, flag: str) -> list[tuple[str, str]]:
    parts = [text.partition(separator) for text in texts or ()]
    if not all(name and found for name, found, _ in parts):
        raise askew.InputError(f"{flag} takes NAME{separator}VALUE")
    return [(name.strip(), value.strip()) for name, _, value in parts]


def _literal(text: str) -> Any:
    """A number, true, false or whatever else is JSON; any other text stays text."""
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)
    except ValueError:
        return text
    return value
