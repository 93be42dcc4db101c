"""Compares docs/commands.md with the commands and options that the CLI defines."""

import re
from pathlib import Path

from typer.main import get_command

from plateclick.main import app

REFERENCE_TEXT = (Path(__file__).parents[2] / "docs/commands.md").read_text("utf-8")
OPTION_PATTERN = re.compile(r"(?<=[` ])--[a-z][a-z-]*")


def iter_commands(command, name):
    yield name, command
    for subcommand_name, subcommand in getattr(command, "commands", {}).items():
        yield from iter_commands(subcommand, f"{name} {subcommand_name}")


def collect_options(command):
    return {flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")}


def find_entry(command_name):
    """Return the table row or the section that starts with `command_name`, or None."""
    title = rf"`{command_name}(?: [A-Z\[][^`]*)?`"
    match = re.search(rf"^\| {title} \|[^\n]*|^#+ {title}\n.*?(?=^#|\Z)", REFERENCE_TEXT, re.MULTILINE | re.DOTALL)
    return match[0] if match else None


COMMANDS = dict(iter_commands(get_command(app), "plateclick"))
LEAF_COMMANDS = {name: command for name, command in COMMANDS.items() if not hasattr(command, "commands")}


def test_every_command_has_an_entry():
    assert "plateclick keys create" in LEAF_COMMANDS
    assert [name for name in LEAF_COMMANDS if find_entry(name) is None] == []


def test_every_option_is_in_the_command_entry_or_the_introduction():
    introduction = REFERENCE_TEXT.partition("\n## ")[0]
    missing_options = [
        f"{name} {option}"
        for name, command in COMMANDS.items()
        for option in collect_options(command) - set(OPTION_PATTERN.findall(introduction + (find_entry(name) or "")))
    ]
    assert missing_options == []
