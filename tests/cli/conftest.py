"""The fixture that runs the `plateclick` command."""

import sys
from types import SimpleNamespace

import pytest

from plateclick.main import main


@pytest.fixture
def plateclick(monkeypatch, capsys):
    """Run the command in this process. Keyword arguments set PLATECLICK_* variables for the rest of the test."""

    def run_command(*arguments, **settings):
        monkeypatch.setattr(sys, "argv", ["plateclick", *map(str, arguments)])
        for name, value in settings.items():
            monkeypatch.setenv(f"PLATECLICK_{name.upper()}", str(value))
        with pytest.raises(SystemExit) as exit_info:
            main()
        output = capsys.readouterr()
        return SimpleNamespace(status=exit_info.value.code, out=output.out, err=output.err)

    return run_command
