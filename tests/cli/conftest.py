import pytest
from click.testing import CliRunner

from inferlint.cli.group import cli


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty repository, as the working folder."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    for name in ("INFERLINT_ASSERT_SHAPEINFERENCE", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def run(project):
    """Runs a command in this process."""
    return lambda *words, **how: CliRunner().invoke(cli, list(map(str, words)), **how)
