import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from inferlint.cli.group import cli
from tests.models import ROOT


def test_the_examples_print_what_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "tracing.md").read_text("utf-8")
    (_, model), *sessions, (_, script) = re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL)
    Path("audio.onnxtxt").write_text(model)
    for _, session in sessions:
        command, _, shown = session.partition("\n")
        assert CliRunner().invoke(cli, shlex.split(command)[2:]).output == shown
    names = {}
    exec(script, names)
    assert names["model"].graph.value_info
