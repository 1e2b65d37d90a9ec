"""The examples in the pages about the commands and the config."""

import re
import shlex

import pytest

from inferlint.project import config
from tests.models import ROOT, write

COMMANDS = "".join(
    (ROOT / "docs" / f"{n}.md").read_text("utf-8") for n in ("commands", "fix", "cost")
)
CONFIGURATION = (ROOT / "docs" / "configuration.md").read_text("utf-8")
SESSIONS = dict(re.findall(r"```console\n\$ inferlint (.*?)\n(.*?)```", COMMANDS, re.DOTALL))


@pytest.mark.parametrize("command", SESSIONS)
def test_a_command_prints_what_is_shown(run, monkeypatch, command):
    monkeypatch.chdir(ROOT)
    start, gap, end = SESSIONS[command].partition("...\n")
    output = run(*shlex.split(command)).output
    assert output.endswith(end) if gap else output == start


def test_the_config_example(project):
    example = re.search(r"```toml\n(.*?)```", CONFIGURATION, re.DOTALL)[1]
    loaded = config.load(write("inferlint.toml", example))
    settings = loaded.settings.under(loaded.overrides_for(project / "models" / "bert_tiny.onnx"))
    assert settings.assume == ("batch <= 64", "seq <= 512")
    assert loaded.overrides_for(project / "legacy" / "net.pb").target == "ideep"
