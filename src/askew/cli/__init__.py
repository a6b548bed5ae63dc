"""The `askew` command. Each subcommand parses, calls the library and prints."""

from askew.cli.app import main

__all__ = ["main"]
