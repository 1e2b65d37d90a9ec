import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from inferlint.cli.group import cli
from inferlint.codes import BUILT_IN
from inferlint.render.codes import command_for, manual, page
from tests.models import write


def check(arguments):
    """Rules that a file loads stay for good, so those run in a process of their own."""
    if "--rules" not in arguments:
        return CliRunner().invoke(cli, arguments).output
    command = [sys.executable, "-m", "inferlint", *arguments]
    return subprocess.run(command, capture_output=True, text=True).stdout


@pytest.mark.parametrize("code", BUILT_IN)
def test_the_example_has_its_fault_and_no_other(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in BUILT_IN[code].example.items():
        write(name, text)
    (run,) = json.loads(check([*command_for(code), "--format", "sarif"]))["runs"]
    assert {result["ruleId"] for result in run["results"]} == {code}


def test_the_docs_are_current():
    written = (Path(__file__).parents[2] / "docs" / "codes.md").read_text("utf-8")
    assert written == manual(), "run scripts/generate_codes.py"


def test_a_page_has_all_that_it_takes_to_see_the_fault():
    text = page("assumption-violated")
    assert "Slice (table, zero, length)" in text
    assert "inferlint check model.onnxtxt --assume '1 <= seq <= 8'" in text
