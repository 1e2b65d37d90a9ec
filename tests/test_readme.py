"""The README and the page on the library show what the product does, and every link leads on."""

import json
import re
import shlex
import subprocess
import sys

import pytest

import inferlint
from tests.models import ROOT

README = (ROOT / "README.md").read_text("utf-8")
LIBRARY = (ROOT / "docs" / "library.md").read_text("utf-8")
SESSIONS = dict(re.findall(r"```console\n\$ (inferlint .*?)\n(.*?)```", README, re.DOTALL))
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def block(language):
    return re.search(rf"```{language}\n(.*?)```", LIBRARY, re.DOTALL)[1]


@pytest.mark.parametrize("command", SESSIONS)
def test_a_command_prints_what_is_shown(command):
    arguments = [sys.executable, "-m", *shlex.split(command)]
    result = subprocess.run(arguments, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.stdout == SESSIONS[command]


def test_the_library_example_holds(monkeypatch):
    monkeypatch.chdir(ROOT)
    scope = {}
    exec(block("python"), scope)
    assert scope["report"].values


def test_the_json_example_is_part_of_a_real_report():
    shown, real = (
        json.loads(block("json")),
        inferlint.analyze(ROOT / "examples/unet.onnxtxt").to_dict(),
    )
    assert shown.keys() == real.keys()
    for key in ("inputs", "values"):
        assert shown[key].items() <= real[key].items()
    for key in ("constraints", "diagnostics"):
        assert any(shown[key][0].items() <= entry.items() for entry in real[key])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / (file or page.name)).read_text("utf-8", "replace")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in ["", *(re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings)]
