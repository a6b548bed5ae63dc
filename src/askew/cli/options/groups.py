"""Turns a group of options into the parameters that Typer reads, and the parsed values back into the group."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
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
        kinds = get_args(parameter.annotation) or (parameter.annotation,)
        if inspect.isclass(kinds[0]) and issubclass(kinds[0], Settings):
            more, builders[name] = _spread_settings(kinds[0], optional=NoneType in kinds)
        elif is_dataclass(parameter.annotation):
            more, builders[name] = _spread(parameter.annotation)  # type: ignore[arg-type]
        else:
            more, builders[name] = [parameter.replace(kind=Parameter.KEYWORD_ONLY)], itemgetter(name)
        parameters += more
    return parameters, lambda values: target(**{name: build(values) for name, build in builders.items()})


def _spread_settings(group: type[Settings], *, optional: bool) -> tuple[list[Parameter], Build]:
    """An optional group is None unless one of its options is given."""
    fields = group.model_fields
    helps = {name: next(m for m in field.metadata if isinstance(m, Help)) for name, field in fields.items()}
    flags = {name: helps[name].flag or f"--{name.replace('_', '-')}" for name in fields}

    def build(values: dict[str, Any]) -> Settings | None:
        chosen = {name: values[name] for name in fields if values[name] is not None}
        if optional and not chosen:
            return None
        if missing := [name for name, field in fields.items() if field.is_required() and name not in chosen]:
            raise InputError(f"{flags[next(iter(chosen))]} goes with {flags[missing[0]]} {helps[missing[0]].metavar}")
        for name in chosen:
            if separator := helps[name].separator:
                chosen[name] = {key: helps[name].parse(v) for key, v in pairs(chosen[name], separator, flags[name])}
        return group(**chosen)

    # A subclass's own fields come first.
    owners = [(owner, name) for owner in group.__mro__ for name in inspect.get_annotations(owner) if name in fields]
    return [_parameter(name, fields[name], helps[name], flags[name], o.heading, optional) for o, name in owners], build  # type: ignore[attr-defined]


def _parameter(name: str, field: FieldInfo, help_: Help, flag: str, heading: str, optional: bool) -> Parameter:
    """None stands for an option that is not given, so that the settings' own default applies."""
    kind: Any = list[str] if help_.separator or get_origin(field.annotation) is tuple else field.annotation
    required, text = field.is_required(), help_.text
    if field.default is True:
        flag, text = f"{flag}/--no-{flag[2:]}", f"{text} Default: on."
    elif isinstance(field.default, str | int | float) and field.default is not False:
        text = f"{text} Default: {field.default}."
    option = Option(flag, help=text, rich_help_panel=heading, metavar=help_.metavar, show_default=False)
    default = Parameter.empty if required and not optional else None
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind | None, option])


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
