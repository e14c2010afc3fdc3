import re

import numpy as np
import pytest
from driving import (
    button,
    choose,
    drag,
    expect_headline,
    field,
    idle,
    open_view,
    point,
    saved,
    switch,
    type_in,
)
from playwright.sync_api import expect
from walk import walking

import mind_panel as mp
from mind_panel.analysis.summaries.contrast import contrast
from mind_panel.plots.baseline import baseline
from mind_panel.ui.demo import demo_fit

X_RANGE = """() => {
  const range = Bokeh.documents[0].get_model_by_name("manhattan").x_range
  return [range.start, range.end]
}"""
DRAWN = """() => Bokeh.documents[0].get_model_by_name("manhattan").renderers
  .map((renderer) => renderer.data_source.data.row).filter(Boolean).flatMap((rows) => [...rows])"""


@pytest.fixture(scope="module")
def fit():
    return demo_fit()


def cells(page, column):
    return page.locator(f".live td:nth-child({column + 2})")


def header(page, title):
    return page.get_by_role("button", name=re.compile(rf"^{title}( .)?$"))


_LATE = """
import time
from mind_panel.ui import explorer, page

class Late(explorer.Explorer):
    def parts(self):
        time.sleep(float(page.pn.state.session_args["wait"][0]))
        return super().parts()

page.Explorer = Late
page.page().servable()
"""


def test_a_page_is_whole_whether_the_browser_or_the_server_is_ready_first(
    page, serve, fit, tmp_path
):
    (script := tmp_path / "late.py").write_text(_LATE)
    url = serve(script)
    for wait in (0, 0.5, 1, 3):
        page.goto(f"{url}/late?wait={wait}")
        expect(page.get_by_text("List by list")).to_be_visible()
        type_in(page, "α", "0.1")
        expect_headline(page, mp.select(fit, alpha=0.1))


def test_a_box_holds_the_value_in_force_and_so_do_headline_and_download(explorer, fit, tmp_path):
    page = explorer
    for alpha in (0.1, 0.01, 0.5):
        type_in(page, "α", str(alpha))
        expect_headline(page, mp.select(fit, alpha=alpha))
    slider = page.get_by_role("slider").first
    type_in(page, "α", "7")
    expect(page.locator("aside .error")).to_contain_text("α cannot be 7")
    expect(field(page, "α")).to_have_value("0.5")
    expect(slider).to_have_attribute("aria-valuemax", "0.3")
    slider.press("ArrowLeft")
    expect(field(page, "α")).to_have_value("0.299")
    expect(page.locator(".headline")).to_contain_text("α = 0.299")
    expect(page.locator(".error")).to_have_count(0)

    button(page, "More settings").click()
    type_in(page, "Thresholds D", "99")
    expect(page.locator("aside .error")).to_contain_text("between 0 and 30")
    expect(field(page, "Thresholds D")).to_have_value("")
    page.get_by_text("Guard", exact=True).click()
    switch(page, "earlier_study").click()
    expected = mp.select(fit.refit(eds={"earlier_study": {"use": "off"}}), alpha=0.299, guard=False)
    expect_headline(page, expected)
    expect(switch(page, "Guard")).not_to_be_checked()
    expected.export(tmp_path / "api.tsv")
    for _ in range(2):
        assert saved(page, button(page, "Download the list")) == (tmp_path / "api.tsv").read_text()


def test_plots_still_pick_zoom_and_reset_after_their_tab_was_left(explorer, fit):
    page, line = explorer, baseline(fit.study)
    x, y = line.x, fit.study.table["neglog10p"].to_numpy()
    for view in ("Markers", "ℓTDR and clTDR"):
        open_view(page, view)
        idle(page)

    lost = max(contrast(mp.select(fit)).lost, key=lambda row: fit.ltdr[row] - fit.cltdr[row])
    page.mouse.click(*point(page, "ltdr-cltdr", fit.ltdr[lost], fit.cltdr[lost]))
    expect(page.get_by_text(f"{fit.study.table['id'][lost]}: ℓTDR")).to_be_visible()

    page.get_by_title("Pick markers in a box").first.click()
    (x0, y0), (x1, y1) = drag(page, "manhattan", (x.max() * 0.3, 1), (x.max() * 0.4, 9))
    inside = np.flatnonzero((x >= x0) & (x <= x1) & (y <= y1) & (y >= y0))
    text = page.get_by_text("Picked: ").locator("visible=true").inner_text()
    count, share = re.search(r"([\d,]+) markers.*\((.*)%\)", text).groups()
    assert int(count.replace(",", "")) == pytest.approx(len(inside), rel=0.1)
    assert float(share) == pytest.approx(100 * (1 - fit.cltdr[inside].mean()), abs=3)

    coarse = set(page.evaluate(DRAWN))
    page.get_by_title("Box Zoom").first.click()
    drag(page, "manhattan", (x.max() * 0.6, 4), (x.max() * 0.62, 6))
    page.wait_for_function(
        f"(coarse) => ({DRAWN})().some((r) => !coarse.includes(r))", arg=[*coarse]
    )
    for view in ("Markers", "ℓTDR and clTDR"):
        open_view(page, view)
        idle(page)
    page.get_by_title("Reset").first.click()
    idle(page)
    assert page.evaluate(X_RANGE) == pytest.approx(line.limits)
    page.wait_for_function(f"new Set(({DRAWN})()).size == {len(coarse)}")

    button(page, "List them").locator("visible=true").click()
    expect(page.get_by_text(f"{count} markers picked")).to_be_visible()


@pytest.mark.parametrize(
    ("label", "option", "rule"),
    [("Select on", "ℓTDR", {"on": "ltdr"}), ("Procedure", "BH", {"procedure": "bh"})],
)
def test_gained_and_lost_never_compare_a_list_with_itself(explorer, fit, label, option, rule):
    ours, bh, alone = (
        set(mp.select(fit, **r).rows) for r in (rule, {"procedure": "bh"}, {"on": "ltdr"})
    )
    theirs = alone if ours == bh else bh
    choose(explorer, label, option)
    said = rf"^{len(ours - theirs)} markers? gained and {len(theirs - ours)} lost against"
    expect(explorer.get_by_text(re.compile(said))).to_be_visible()
    assert ours != theirs


def test_the_table_sorts_ticks_and_searches(explorer, fit):
    page, selection = explorer, mp.select(fit)
    table = selection.to_frame()
    open_view(page, "Markers")
    header(page, "chr").click()
    header(page, "chr").click()
    expect(cells(page, 1).first).to_have_text("22")
    header(page, "ℓTDR").click()
    expect(cells(page, 0).first).to_have_text(table["id"][table["ltdr"].idxmin()])
    page.get_by_label("Tick the rows of all pages").click()
    picked = page.get_by_text("Picked: ").locator("visible=true")
    expect(picked).to_contain_text(f"{len(selection)} markers")
    button(page, "Clear").locator("visible=true").click()

    loci = mp.loci(selection)
    choose(page, "A row per", "locus")
    expect(cells(page, 0)).to_have_text(loci["lead"][:8].tolist())
    page.get_by_label("Tick this row").nth(2).click()
    expect(picked).to_contain_text(f"Picked: {loci['markers'][2]} marker")
    cells(page, 0).nth(3).click()
    expect(page.get_by_text(f"The locus of {loci['lead'][3]} is selected")).to_be_visible()

    gene = mp.gene_table(selection)["gene"].iloc[5]
    choose(page, "A row per", "marker")
    type_in(page, "Search", f"{gene} no-such-gene")
    expect(page.locator(".caution")).to_contain_text("No marker matches no-such-gene")
    expect(cells(page, 0).first).to_have_text(fit.study.table["id"][mp.find(fit, gene)[0]])
    type_in(page, "Search", "no-such-gene")
    expect(page.locator(".error")).to_contain_text("matches 'no-such-gene'")
    expect(cells(page, 0)).to_have_count(0)


def test_a_short_walk_agrees_with_python(browser, tmp_path):
    with walking(browser, tmp_path, seed=1) as walk:
        walk.turn("Markers")
        walk.follow([*walk.draw(4, only=walk.QUICK), "flip", "upload_study"])
        walk.turn("Markers")
        walk.follow(["cut", "type_alpha"])


HOSTILE = """
import dataclasses
import mind_panel as mp
from mind_panel.plots.genome_wide import Manhattan
from mind_panel.ui import page

def failing(chart, *args, draw=Manhattan.draw, **options):
    if options["measure"] == "ltdr":
        raise mp.InputError("There are no heights.")
    return draw(chart, *args, **options)

# The first results are then worked out while the browser is still loading.
page._QUICK, Manhattan.draw = 0, failing
text, demo = "<img src=x onerror=alert(1)>", mp.draw("genome", markers=8000)
table = demo.study.table
study = dataclasses.replace(demo.study, name=text, table=table.assign(id=text + table["id"]))
genes = demo.genes.table.assign(gene=text + demo.genes.table["gene"])
scores = table[["id"]].assign(id=text + table["id"], score=table["true_effect"] * 1.0)
scores.loc[0, "id"] = text + "unmatched"
eds = mp.read_eds(scores, name=text, rank_by="score", best="high", level="marker")
fit = mp.fit(study, eds, genes=mp.read_genes(genes), psi=2, samples="independent")
page.page(fit).servable()
"""


def test_names_stay_text_and_a_failed_view_hides_its_old_content(page, serve, tmp_path):
    (tmp_path / "hostile.py").write_text(HOSTILE)
    page.goto(serve(tmp_path / "hostile.py"))
    text = "<img src=x onerror=alert(1)>"
    expect(page.locator(".headline")).to_contain_text(f"The curve of {text}")
    expect(switch(page, text)).to_be_checked()
    expect(page.get_by_text("lost against")).to_be_visible()
    choose(page, "Height", "ℓTDR")
    expect(page.locator(".error")).to_contain_text("no heights")
    expect(page.get_by_text("lost against")).to_have_count(0)
    expect(page.locator("canvas").locator("visible=true")).to_have_count(0)
    choose(page, "Height", "clTDR")
    expect(page.get_by_text("lost against")).to_be_visible()

    for view in ("EDSs", "Smoother", "Markers"):
        open_view(page, view)
        idle(page)
        assert page.locator("img").count() == 0
    expect(cells(page, 0).first).to_contain_text(f"{text}rs")
    expect(page.locator(".error")).to_have_count(0)
