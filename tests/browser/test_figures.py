"""Dragging the smoother's curve, saving a figure, and the report's figures."""

import pytest
from driving import button, choose, drag, expect_headline, idle, open_view, saved
from playwright.sync_api import expect

import mind_panel as mp
from mind_panel import plots

_DRAWN = """() => Bokeh.index.roots
  .filter((view) => view.has_finished() && view.frame?.bbox.width > 200).length"""
_TOP = """() => Math.max(...Bokeh.documents[0].get_model_by_name("contribution").renderers
  .find((r) => r.glyph.type == "Line").data_source.data.y)"""


@pytest.fixture(scope="module")
def picked():
    demo = mp.demo()
    return mp.select(mp.fit(demo.study, demo.eds, genes=demo.genes))


def test_a_dragged_curve_is_flagged_saved_and_undone(explorer, picked):
    page = explorer
    open_view(page, "Smoother")
    idle(page)
    choose(page, "EDS", "earlier_study")
    open_view(page, "EDSs")
    open_view(page, "Smoother")
    idle(page)
    ((rank, top),) = plots.contribution(picked.fit, "earlier_study", handle=True).Handles.I.array()
    drag(page, "contribution", (rank, top), (rank, 0.6 * top))
    expect(page.locator(".headline")).to_contain_text("The curve of earlier_study is set by hand")
    idle(page)
    assert page.evaluate(_TOP) == pytest.approx(0.6 * top, rel=0.1)
    for _ in range(2):
        assert "Extra effects, CO" in saved(page, button(page, "SVG").locator("visible=true").first)
    button(page, "Back to the fit").click()
    expect_headline(page, picked)
    expect(page.locator(".headline")).not_to_contain_text("by hand")


def test_looking_at_each_curve_sets_none_by_hand(explorer, picked):
    page, names = explorer, [eds.name for eds in picked.fit.eds]
    open_view(page, "Smoother")
    for name in [*names, *names[::-1]]:
        idle(page)
        choose(page, "EDS", name)
        for _ in range(2):  # The second covers whatever the browser says to the first's result.
            idle(page)
        assert button(page, "Back to the fit").is_disabled(), name
    expect_headline(page, picked)


def test_every_figure_of_a_report_is_drawn_offline(page, picked, tmp_path):
    mp.write_report(picked, tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    figures = page.locator("figure").count()
    assert figures > 5
    page.wait_for_function(f"({_DRAWN})() == {figures}")
