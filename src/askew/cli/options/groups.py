"""Turns a group of options into the parameters that Typer reads, and the parsed values back into the group."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, is_dataclass
from functools import wraps
from inspect import Parameter
from operator import itemgetter
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, get_args, get_origin

from pydantic.fields import FieldInfo
from typer import Option

from askew.core.errors import InputError
from askew.core.options import Help, Settings

Out = Annotated[Path, Option(metavar="DIR", help="The run folder. The same command resumes it.")]
DryRun = Annotated[bool, Option("--dry-run", help="Say how many requests the run may take, and send none.")]
Build = Callable[[dict[str, Any]], Any]  # from the parsed values, by the parameters' names


@dataclass(frozen=True, eq=False)
class Prefixed:
    """As in `Annotated[Server | None, Prefixed("judge")]`: a group once more, with --judge- before each flag."""

    prefix: str = ""
    heading: str | None = None
    defaults: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # in place of the group's own
    without: tuple[str, ...] = ()  # fields that do not apply

    def name(self, field: str) -> str:
        return f"{self.prefix}_{field}" if self.prefix else field

    def flag(self, plain: str) -> str:
        return f"--{self.prefix}-{plain[2:]}" if self.prefix else plain


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter of the command may be a `Settings` class, that or None, or a dataclass of further parameters."""
    parameters, build = _spread(command)

    @wraps(command)
    def gather(**values: Any) -> None:
        build(values)

    gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather


def _spread(target: Callable[..., Any]) -> tuple[list[Parameter], Build]:
    parameters: list[Parameter] = []
    builders: dict[str, Build] = {}
    for name, parameter in inspect.signature(target).parameters.items():
        annotation, spelling = parameter.annotation, Prefixed()
        if get_origin(annotation) is Annotated and isinstance(get_args(annotation)[1], Prefixed):
            annotation, spelling = get_args(annotation)
        kinds = get_args(annotation) or (annotation,)
        if inspect.isclass(kinds[0]) and issubclass(kinds[0], Settings):
            more, builders[name] = _spread_settings(kinds[0], spelling, optional=NoneType in kinds)
        elif is_dataclass(annotation):
            more, builders[name] = _spread(annotation)  # type: ignore[arg-type]
        else:
            more, builders[name] = [parameter.replace(kind=Parameter.KEYWORD_ONLY)], itemgetter(name)
        parameters += more
    return parameters, lambda values: target(**{name: build(values) for name, build in builders.items()})


def _spread_settings(group: type[Settings], spelling: Prefixed, *, optional: bool) -> tuple[list[Parameter], Build]:
    """An optional group is None unless one of its options is given."""
    fields = {name: field for name, field in group.model_fields.items() if name not in spelling.without}
    helps = {name: next(m for m in field.metadata if isinstance(m, Help)) for name, field in fields.items()}
    flags = {name: spelling.flag(helps[name].flag or f"--{name.replace('_', '-')}") for name in fields}

    def build(values: dict[str, Any]) -> Settings | None:
        chosen = {name: value for name in fields if (value := values[spelling.name(name)]) is not None}
        if optional and not chosen:
            return None
        if missing := [name for name, field in fields.items() if field.is_required() and name not in chosen]:
            raise InputError(f"{flags[next(iter(chosen))]} goes with {flags[missing[0]]} {helps[missing[0]].metavar}")
        for name in chosen:
            if separator := helps[name].separator:
                chosen[name] = {key: helps[name].parse(v) for key, v in pairs(chosen[name], separator, flags[name])}
        return group(**{**spelling.defaults, **chosen})

    def parameter(name: str, heading: str) -> Parameter:
        """None stands for an option that is not given, so that the settings' own default applies."""
        field = fields[name]
        option = _option(helps[name], flags[name], spelling.defaults.get(name, field.default), heading)
        return Parameter(
            spelling.name(name),
            Parameter.KEYWORD_ONLY,
            default=Parameter.empty if field.is_required() and not optional else None,
            annotation=Annotated[_typed_as(field, helps[name]) | None, option],
        )

    # A subclass's own fields come first.
    owners = [(owner, name) for owner in group.__mro__ for name in inspect.get_annotations(owner) if name in fields]
    return [parameter(name, spelling.heading or owner.heading) for owner, name in owners], build  # type: ignore[attr-defined]


def _typed_as(field: FieldInfo, help_: Help) -> Any:
    if help_.separator or get_origin(field.annotation) is tuple:
        return list[str]
    return str if get_origin(field.annotation) is dict else field.annotation  # the settings read such text as JSON


def _option(help_: Help, flag: str, default: object, heading: str) -> Any:
    text = help_.text
    if default is True:
        flag, text = f"{flag}/--no-{flag[2:]}", f"{text} Default: on."
    elif isinstance(default, str | int | float) and default is not False:
        text = f"{text} Default: {default}."
    return Option(flag, help=text, rich_help_panel=heading, metavar=help_.metavar, show_default=False)


def given(group: object, *besides: str) -> dict[str, Any]:
    """The options of a dataclass that the user set. The library has the defaults."""
    return {name: value for name, value in vars(group).items() if value is not None and name not in besides}


def panel(title: str) -> Callable[..., Any]:
    """For options that only the command line has."""

    def option(text: str, *names: str, metavar: str | None = None) -> Any:
        return Option(*names, help=text, rich_help_panel=title, metavar=metavar, show_default=False)

    return option


def pairs(texts: list[str] | None, separator: str, flag: str) -> list[tuple[str, str]]:
    parts = [text.partition(separator) for text in texts or ()]
    if not all(name and found for name, found, _ in parts):
        raise InputError(f"{flag} takes NAME{separator}VALUE")
    return [(name.strip(), value.strip()) for name, _, value in parts]
