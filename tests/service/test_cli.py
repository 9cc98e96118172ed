import subprocess
import sys

from click.testing import CliRunner

from service.cli import main


def test_help_lists_each_command_with_its_own_first_line():
    text = " ".join(CliRunner().invoke(main, ["--help"]).output.split())
    for name in main.list_commands(None):
        assert f"{name} {main.get_command(None, name).help.splitlines()[0]}" in text


def test_help_imports_no_command():
    code = (
        "import sys, service.cli as c; c.main(['-h'], standalone_mode=False); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "service.cli" in modules
    assert not {"service.commands", "workers"} & set(modules)
