"""The page of `report`, in Chromium. Without one these are skipped, unless CI demands it."""

import os
import shutil

import onnx
import pytest
from click.testing import CliRunner

from inferlint import analyze, cost
from inferlint.cli.group import cli
from inferlint.text.amounts import in_bytes, in_short
from tests.fixes.kit import model_of
from tests.models import CLEAN, FAULTY, ROOT, parse, write

sync_api = pytest.importorskip("playwright.sync_api")
UNET = ROOT / "examples" / "unet.onnxtxt"
EXPORTS = ROOT.parent / "shared" / "conformance" / "data" / "models"
needs_exports = pytest.mark.skipif(not EXPORTS.exists(), reason="the suites are not at hand")
HOSTILE = "</script><img src=x onerror=alert(1)>{{7*7}}&amp;"
LAYERS = """g (float[n,4] x) => (y) { ["/enc/a/MatMul"] h = MatMul (x, w)
    ["/enc/b/MatMul"] k = MatMul (h, w) ["/head/MatMul"] y = MatMul (k, w) }"""


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not os.path.exists(path) and not os.environ.get("INFERLINT_NEEDS_BROWSER"):
            pytest.skip("Chromium is not installed")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the report on a model. A page that logs anything or asks for a file fails the test."""
    context, complaints = browser.new_context(), []

    def open_page(model, width=1200):
        path = model if isinstance(model, os.PathLike) else write(tmp_path / "m.onnx", model)
        result = CliRunner().invoke(cli, ["report", str(path), "-o", str(tmp_path / "r.html")])
        assert result.exit_code == 0, result.output
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        for event in ("console", "pageerror", "dialog"):
            page.on(event, complaints.append)
        page.on("request", lambda each: each.is_navigation_request() or complaints.append(each))
        page.goto((tmp_path / "r.html").as_uri())
        return page

    yield open_page
    context.close()
    assert complaints == []


def types(page):
    rows = (row.split("\t") for row in page.locator("#rows tr").all_inner_texts())
    return {name: type_ for name, _, type_ in rows}


def test_a_size_that_breaks_the_contract_is_marked(visit):
    page = visit(UNET)
    page.get_by_label("height").fill("6")
    assert page.locator("#contract .broken code").all_inner_texts() == ["height % 4 == 0"]
    assert "fails at these sizes" in page.inner_text("#status")
    assert types(page)["mask"] == "float32[batch, 2, height, width]"
    assert page.inner_text("#macs") == "?"
    page.get_by_label("height").fill("8")
    assert page.locator(".broken").count() == 0


@needs_exports
def test_a_real_export_shows_its_broken_constraint(visit):
    page = visit(EXPORTS / "unet_mult4_ts.onnx")
    page.get_by_label("height").fill("6")
    assert page.locator("#contract .broken code").all_inner_texts() == ["height % 4 == 0"]


@needs_exports
def test_the_page_of_thousands_of_nodes_is_small_and_quiet(visit, tmp_path):
    page = visit(EXPORTS / "swin_ts.onnx")
    assert page.locator("#rows tr").count() > 0
    assert (tmp_path / "r.html").stat().st_size < 2_000_000


def test_every_shape_and_cost_follows_the_sizes(visit):
    page, sizes = visit(UNET), {"batch": 3, "height": 20, "width": 36}
    for name, size in sizes.items():
        page.fill(f"[data-symbol={name}]", str(size))
    at_them, spent = analyze(UNET, dims=sizes), cost(UNET, dims=sizes)
    assert types(page) == {n: info.type for n, info in {**at_them.inputs, **at_them.values}.items()}
    assert page.inner_text("#macs") == in_short(spent.macs)
    assert page.inner_text("#peak") == in_bytes(spent.peak_bytes)
    assert page.inner_text("#reading") == f"{in_bytes(spent.peak_bytes)} at {spent.peaks[0][1]}"


def test_the_keyboard_leads_from_a_search_to_a_why(visit):
    page = visit(UNET)
    page.focus("#search")
    page.keyboard.type("QUARTER")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator("#rows button").all_inner_texts() == ["quartered"]
    assert "axis 2 is height // 4" in page.inner_text(".why")
    page.focus("#plot")
    page.keyboard.press("Home")
    assert page.inner_text("#reading").endswith("at stem")


def test_modules_fold_and_have_bars(visit):
    page = visit(model_of(LAYERS, w=(4, 4)))
    assert page.locator("#modules .name:visible").all_inner_texts() == ["enc", "head"]
    page.press("#modules summary", "Enter")
    assert page.locator("#modules .name:visible").all_inner_texts() == ["enc", "a", "b", "head"]
    assert (
        page.locator("#modules [data-bar]").first.get_attribute("style").startswith("width: 66.6")
    )


def test_a_finding_has_a_drawing_with_shapes(visit):
    page = visit(parse(FAULTY))
    assert page.inner_text("#verdict") == "1 error"
    assert page.text_content(".drawing .focus .kind") == "Add"
    assert page.locator(".drawing [data-type]").all_inner_texts() == [
        "float32[n, 4]",
        "float32[n, 6]",
    ]


def test_names_stay_text(visit):
    model = parse(FAULTY)
    model.graph.node[0].name = f"/{HOSTILE}/Add"
    model.graph.input[0].name = model.graph.node[0].input[0] = HOSTILE
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = HOSTILE
    model.graph.node.append(onnx.helper.make_node(HOSTILE, ["b"], ["z"], domain="com.example"))
    page = visit(model)
    page.locator("#rows button").first.click()
    assert page.locator("img").count() == 0
    assert page.locator("#rows button").first.inner_text() == HOSTILE


def test_it_fits_a_narrow_screen_in_light_and_dark(visit):
    page, backgrounds = visit(UNET, width=360), set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert len(backgrounds) == 2


def test_a_folder_has_an_index(visit, tmp_path):
    write(tmp_path / "models" / "good.onnx", parse(CLEAN))
    write(tmp_path / "models" / "old #1" / "bad.onnx", parse(FAULTY))
    page = visit(tmp_path / "models")
    assert page.locator(".badge").all_inner_texts() == ["No errors", "1 error"]
    page.get_by_role("link", name="old #1/bad.onnx").click()
    assert page.inner_text("#verdict") == "1 error"
