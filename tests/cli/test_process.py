"""The program as a process: its imports, its workers, its pipes and its signals."""

import importlib
import os
import pkgutil
import signal
import subprocess
import sys
from operator import attrgetter

import pytest
import yaml

import inferlint
from tests.models import CLEAN, FAULTY, ROOT, UNKNOWN_OPERATOR, parse, write

pytestmark = pytest.mark.usefixtures("project")
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")

PROGRAM = [sys.executable, "-m", "inferlint"]
RULES = """
from inferlint.rules import rule

@rule("Sparkle", domain="com.example")
def sparkle(c, x):
    return x
"""


def start(*words, **environment):
    command = [*PROGRAM, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_version(run):
    assert run("--version").stdout == f"inferlint {inferlint.__version__}\n"
    assert "did you mean 'check'?" in run("chek").stderr
    assert all(name in run("--help").stdout for name in ("annotate", "diff", "why", "explain"))


def test_a_clean_check_imports_nothing_slow():
    result = start("check", write("m.onnx", parse(CLEAN)), PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    slow = {"onnx", "numpy", "networkx", "tomllib", "multiprocessing", "importlib.metadata"}
    assert (result.returncode, imported & {"click", *slow}) == (0, {"click"})


def test_main_starts_before_anything_slow_is_imported():
    script = "import sys; old = {*sys.modules}; import inferlint.cli; print(*{*sys.modules} - old)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"click", "typing", "google", "inferlint.api"} & {*imported}


def test_ctrl_c_during_the_imports_is_quiet():
    write("site/click.py", "raise KeyboardInterrupt")
    result = start("--version", PYTHONPATH="site")
    assert (result.returncode, result.stderr) == (130, "")


def test_the_exports_survive_the_import_of_their_modules():
    for module in pkgutil.walk_packages(inferlint.__path__, "inferlint."):
        imported = importlib.import_module(module.name)
        assert attrgetter(module.name.removeprefix("inferlint."))(inferlint) is imported
    assert all(callable(getattr(inferlint, name)) for name in inferlint.__all__)


def test_workers_keep_the_order_and_load_the_rules():
    for index, graph in enumerate([FAULTY, UNKNOWN_OPERATOR, CLEAN, FAULTY]):
        write(f"{index}.onnx", parse(graph))
    write("4.onnx", b"")
    write("lint/my rules.py", RULES)
    write("inferlint.toml", 'rules = ["lint/my rules.py"]')
    serial, parallel = (start("check", ".", "--jobs", jobs) for jobs in (1, 3))
    assert (serial.stdout, serial.stderr) == (parallel.stdout, parallel.stderr)
    assert "Checked 4 models: 2 errors; 1 file could not be checked." in parallel.stdout


def test_rules_from_an_entry_point():
    write("site/sparkle.py", RULES)
    write("site/sparkle-1.dist-info/METADATA", "Name: sparkle\nVersion: 1\n")
    write("site/sparkle-1.dist-info/entry_points.txt", "[inferlint.rules]\nsparkle = sparkle\n")
    assert (
        start("check", write("m.onnx", parse(UNKNOWN_OPERATOR)), PYTHONPATH="site").returncode == 0
    )


def test_rules_that_do_not_load(run):
    result = run("check", write("m.onnx", parse(CLEAN)), "--rules", write("r.py", "\n1 / 0"))
    assert "r.py: its rules did not load: ZeroDivisionError" in result.stderr
    assert result.exit_code == 2


def test_a_name_that_the_terminal_cannot_encode():
    model = parse(FAULTY)
    model.graph.node[0].name = "加"
    result = start("check", write("m.onnx", model), PYTHONIOENCODING="latin-1")
    assert (result.returncode, r"m.onnx: \u52a0" in result.stdout) == (1, True)


@posix
def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    command = [*PROGRAM, "shapes", write("m.onnx", parse(CLEAN))]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@posix
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_is_quiet(jobs):
    stall = "__import__('os').write(1, b'.') and __import__('time').sleep(600)"
    rules = write("r.py", RULES.replace("return x", stall))
    models = [write(f"{index}.onnx", parse(UNKNOWN_OPERATOR)) for index in range(8)]
    with subprocess.Popen(
        [*PROGRAM, "check", *models, "--rules", rules, "--jobs", jobs],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.read(int(jobs))
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)


@posix
def test_long_work_has_a_progress_bar_on_a_terminal():
    model = parse(CLEAN)
    model.doc_string = "." * 1_000_000
    command = [*PROGRAM, "check", write("a.onnx", model), write("b.onnx", model)]
    screen, terminal = os.openpty()
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal)
    os.write(terminal, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert b"2/2" in shown
    assert result.stdout == b"Checked 2 models: no errors.\n"


@pytest.mark.slow
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="pre-commit installs from a repository")
def test_the_pre_commit_hook(project):
    write("good.onnx", parse(CLEAN))
    write("BAD.ONNX", parse(FAULTY))
    write("other.pb", b"\x08\x01\x10\x01")
    for git in (["init", "--quiet"], ["add", "."]):
        subprocess.run(["git", *git], check=True)
    hook = [sys.executable, "-m", "pre_commit", "try-repo", ROOT, "inferlint", "--all-files"]
    environment = os.environ | {"PRE_COMMIT_HOME": str(project / ".cache")}
    result = subprocess.run(hook, capture_output=True, text=True, env=environment)
    assert "BAD.ONNX: add" in result.stdout
    assert "Checked 2 models: 1 error." in result.stdout
    assert result.returncode == 1


def test_the_hook_on_breaking_changes(project):
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    _, *words = next(h["entry"] for h in hooks if h["id"] == "inferlint-breaking").split()
    write("m.onnx", parse(CLEAN))
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for git in (["init", "--quiet"], ["add", "."], [*author, "commit", "--quiet", "-m", "first"]):
        subprocess.run(["git", *git], check=True)
    assert start(*words).returncode == 0
    os.remove("m.onnx")
    assert "the model is gone" in start(*words).stdout


def test_a_code_from_outside_can_be_set_ignored_and_looked_up():
    write("m.onnx", parse(UNKNOWN_OPERATOR))
    warns = RULES.replace(
        "return x", 'c.warn("too-shiny", "it glares"); c.warn("loose", "too"); return x'
    )
    write(
        "r.py",
        f'{warns}\nimport inferlint.rules as r\nr.register_code("too-shiny", "note", "Dim it.")',
    )
    assert "note[too-shiny]" in start("check", "m.onnx", "--rules", "r.py").stdout
    assert "too-shiny" not in start("check", "m.onnx", "--ignore=too-shiny", "--rules=r.py").stdout
    assert "Dim it." in start("explain", "too-shiny", "--rules", "r.py").stdout
    write("inferlint.toml", 'severity = { too-shiny = "error" }\nrules = ["r.py"]')
    result = start("check", "m.onnx", "--format", "sarif")
    assert (result.returncode, '"ruleId": "loose"' in result.stdout) == (1, True)
