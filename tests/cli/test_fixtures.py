"""Each model in `fixtures/` beside what `check` prints for it.

After a deliberate change, run `inferlint check NAME.onnxtxt > NAME.expected` there, and read it.
"""

import pytest

from tests.models import ROOT, write

MODELS = sorted(path for path in (ROOT / "fixtures").glob("*txt"))


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["lf", "bom"])
def test_messages(run, model, start, newline):
    copy = write(model.name, start + model.read_text("utf-8").replace("\n", newline))
    assert run("check", copy).stdout == model.with_suffix(".expected").read_text("utf-8")
