"""Rules and targets from outside, used as the docs tell a third party to."""

import os
import re
import shlex
import subprocess
import sys
from importlib import import_module

import pytest

from inferlint.rules import Context
from inferlint.targets import SHIPPED
from tests.models import ROOT

PAGES = ["targets.md", "target-format.md", "writing-rules.md"]


def blocks(page):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def files(page):
    """Every example but a console session starts with a comment that has its file's name."""
    examples = (text.split("\n", 1) for language, text in blocks(page) if language != "console")
    return {comment.removeprefix("# "): body for comment, body in examples}


def commands(page):
    sessions = "".join(text for language, text in blocks(page) if language == "console")
    return [step.split("\n", 1) for step in re.split(r"^\$ ", sessions, flags=re.MULTILINE)[1:]]


@pytest.fixture
def shell(tmp_path):
    """Runs a command in a process of its own, in a folder that has the examples' files."""
    (tmp_path / ".git").mkdir()
    for page in PAGES:
        for name, body in files(page).items():
            (tmp_path / name).write_text(body, "utf-8")

    def run(command, **environment):
        return subprocess.run(
            [sys.executable, "-m", *shlex.split(command)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )

    return run


@pytest.mark.parametrize(("command", "shown"), [step for p in PAGES for step in commands(p)])
def test_a_command_prints_what_the_docs_show(shell, command, shown):
    done = shell(command)
    pattern = ".*".join(re.escape(part.strip()) for part in shown.split("..."))
    assert re.fullmatch(pattern, done.stdout.strip(), re.DOTALL), done.stdout + done.stderr
    assert done.returncode == ("error[" in shown or "--missing" in command)


def test_the_first_rule_has_ten_lines_at_most():
    assert len(files("writing-rules.md")["my_rules.py"].splitlines()) <= 10


def test_the_docs_show_the_shipped_ngraph():
    assert files("target-format.md")["ngraph.toml"] == (SHIPPED / "ngraph.toml").read_text("utf-8")


def test_the_names_in_the_tables_exist():
    text = (ROOT / "docs/writing-rules.md").read_text("utf-8")

    def rows(heading):
        lines = text.split(f"| {heading} |")[1].split("\n\n")[0].splitlines()[2:]
        return [[re.findall(r"`(\w+)", cell) for cell in line.split("|")[1:3]] for line in lines]

    assert {name for names, _ in rows("`Context`") for name in names} <= {*dir(Context)}
    for (module,), names in rows("Module"):
        assert {*names} <= {*dir(import_module(f"inferlint_rules.families.{module}"))}


def test_rules_load_from_the_config(shell, tmp_path):
    (tmp_path / "inferlint.toml").write_text('rules = ["my_rules.py"]')
    assert shell("inferlint check model.onnxtxt").returncode == 0


def install(folder, module_text):
    """A distribution as an installer leaves it, with the entry point from the docs."""
    declared = files("writing-rules.md")["pyproject.toml"]
    group, name, module = re.search(r'"(.*)"\]\n(\w+) = "(\w+)"', declared).groups()
    info = folder / "example-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: example\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {module}\n")
    (folder / f"{module}.py").write_text(module_text)
    return {"PYTHONPATH": str(folder)}


def test_rules_load_from_an_entry_point(shell, tmp_path):
    (tmp_path / "my_rules.py").unlink()
    installed = install(tmp_path / "site", files("writing-rules.md")["my_rules.py"])
    assert shell("inferlint check model.onnxtxt", **installed).returncode == 0
    assert "Gate" in shell("inferlint ops --dialect com.example", **installed).stdout


def test_an_entry_point_that_does_not_load_is_named(shell, tmp_path):
    (tmp_path / "my_rules.py").unlink()
    done = shell("inferlint check model.onnxtxt", **install(tmp_path / "site", "import absent_"))
    assert done.returncode == 2
    assert "example = my_rules" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_rule_that_raises_is_named(shell, tmp_path):
    broken = files("writing-rules.md")["my_rules.py"].replace("width // parts", "x.shape[7]")
    (tmp_path / "broken.py").write_text(broken)
    done = shell("inferlint check model.onnxtxt --rules broken.py")
    assert done.returncode == 1
    assert re.search(r"rule-crashed.*gate.*broken.*com\.example\.Gate.*IndexError", done.stdout)
    assert done.stdout.count("error[") == 1
