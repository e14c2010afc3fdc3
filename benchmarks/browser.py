"""Time the explorer in Chromium, each row beside its baseline from the same run.

    python benchmarks/browser.py [--markers 1000000 10000000] [--repeats 15]

A repaint is timed inside the page, from the user's key press or click to the frame that follows
the last change which the server sends. The baseline is a bare Panel page with one slider and one
small plot. First paint runs until the Manhattan plot is drawn, from starting ``panel serve`` and
from a new visit to an idle server. Its baseline is an empty page with the same template and one
HoloViews plot.
"""

import argparse
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright
from serving import free_port

APP = Path(__file__).resolve().parents[1] / "app.py"
BARE = """
import numpy as np, panel as pn
from bokeh.plotting import figure

x, plot = np.linspace(0, 1, 100), figure(width=400, height=300)
source = plot.line(x, x).data_source
slider = pn.widgets.FloatSlider(start=0, end=1, step=0.01, value=0.5)
slider.param.watch(lambda event: source.data.update(y=x**event.new), "value")
pn.Column(slider, plot).servable()
"""
EMPTY = """
import holoviews as hv, numpy as np, panel as pn
from mind_panel.ui.shell import shell

hv.extension("bokeh")
named = lambda plot, _: setattr(plot.state, "name", "manhattan")
curve = hv.Curve(np.linspace(0, 1, 100)).opts(hooks=[named])
shell(pn.Column(), pn.Column(), pn.pane.HoloViews(curve)).servable()
"""
LARGE = """
import mind_panel as mp
from mind_panel.ui.serving.visit import visit

simulation = mp.draw("genome", markers={markers}, share=0.0055)
visit(mp.fit(simulation.study, simulation.eds, genes=simulation.genes)).servable()
"""
WATCH = """() => {
  for (const kind of ["keydown", "click"])
    addEventListener(kind, (e) => window.clock = {start: e.timeStamp, plotted: false}, true)
  const changed = (plotted) => {
    const clock = window.clock
    if (!clock) return
    clock.plotted ||= plotted
    requestAnimationFrame(() => setTimeout(() => clock.end = performance.now()))
  }
  Bokeh.documents[0].on_change(() => changed(false))
  for (const model of Bokeh.documents[0].all_models)
    if (model.type == "ColumnDataSource") model.properties.data.change.connect(() => changed(true))
}"""
QUIET = "window.clock?.plotted && performance.now() - clock.end > 700"
_DRAWN = """() => {
  const plot = window.Bokeh?.documents[0]?.get_model_by_name("%s")
  const view = plot && Bokeh.index.find_one(plot)
  return view?.has_finished() && Bokeh.documents[0].is_idle
}"""
PAINTED, WHOLE = _DRAWN % "manhattan", _DRAWN % "gain"
VIEWPORT: Any = {"width": 1280, "height": 900}
LONG_MS = 300_000


@contextmanager
def served(script: Path) -> Iterator[str]:
    """Serve a script, and give its address once the server listens."""
    port = free_port()
    command = ["panel", "serve", str(script), "--address=127.0.0.1", f"--port={port}"]
    command += ["--log-level=error", f"--session-token-expiration={LONG_MS // 1000}"]
    server = subprocess.Popen([sys.executable, "-m", *command], stdout=subprocess.DEVNULL)
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        yield f"http://localhost:{port}/{script.stem}"
    finally:
        server.terminate()
        server.wait()


@contextmanager
def opened(browser: Browser, script: Path, ready: str) -> Iterator[Page]:
    """Serve a script, and give its page once a JavaScript condition holds."""
    with browser.new_context(viewport=VIEWPORT) as context:
        context.set_default_timeout(LONG_MS)
        page = context.new_page()
        with served(script) as url, page:
            page.goto(url, wait_until="commit")
            page.wait_for_function(ready, polling=50)
            yield page


def repaint(page: Page, acts: Sequence[Callable[[], None]], repeats: int) -> float:
    """Return the median seconds from each action in turn to its repaint, after one to warm up."""
    seconds = []
    for act in islice(cycle(acts), repeats + 1):
        page.evaluate("window.clock = null")
        act()
        page.wait_for_function(QUIET, polling=250, timeout=30_000)
        seconds.append(page.evaluate("clock.end - clock.start") / 1000)
    return median(seconds[1:])


def step_slider(page: Page, repeats: int) -> float:
    """Time the page's first slider, moved by the keyboard."""
    page.wait_for_function('document.body.ariaBusy != "true"')
    page.evaluate(WATCH)
    page.get_by_role("slider").first.focus()
    return repaint(page, [lambda: page.keyboard.press("ArrowRight")], repeats)


def first_paint(browser: Browser, script: Path, whole: str) -> tuple[float, float, float]:
    """Return the seconds to a paint from launch, to a new visitor's, and until theirs is whole."""
    start = time.perf_counter()
    with opened(browser, script, PAINTED) as page:
        launched, url = time.perf_counter() - start, page.url
        page.wait_for_function(whole)
        page.close()
        with browser.new_context(viewport=VIEWPORT) as context:
            page, start = context.new_page(), time.perf_counter()
            page.goto(url, wait_until="commit")
            page.wait_for_function(PAINTED, polling=50, timeout=LONG_MS)
            painted = time.perf_counter() - start
            page.wait_for_function(whole, polling=50)
            return launched, painted, time.perf_counter() - start


def report(work: str, seconds: float, baseline: float, target: float | None) -> None:
    """Print one row of the table."""
    ratio = seconds / baseline
    verdict = "" if target is None else f"{target} ×: {'met' if ratio <= target else 'missed'}"
    print(f"| {work} | {seconds:.3f} | {baseline:.3f} | {ratio:.1f} × | {verdict} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--markers", type=int, nargs="*", default=[1_000_000, 10_000_000])
    parser.add_argument("--repeats", type=int, default=15)
    args = parser.parse_args()
    print("| work | s | baseline, s | ratio | target |\n|---|---|---|---|---|")
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        script = Path(folder, "page.py")
        script.write_text(EMPTY)
        paints = [
            (*first_paint(browser, APP, WHOLE), *first_paint(browser, script, PAINTED))
            for _ in range(7)
        ]
        launch, visit, whole, empty_launch, empty_visit, _ = map(median, zip(*paints, strict=True))
        report("the demo's first paint, from launch", launch, empty_launch, 1.5)
        report("the demo's first paint, the server running", visit, empty_visit, 1.5)
        report("the same, until the lower plots are there too", whole, empty_visit, None)
        for markers in args.markers:
            script.write_text(BARE)
            with opened(browser, script, "window.Bokeh?.documents[0]?.is_idle") as page:
                bare = step_slider(page, args.repeats)
            script.write_text(LARGE.format(markers=markers))
            with opened(browser, script, WHOLE) as page:
                slider = step_slider(page, args.repeats)
                switches = page.get_by_role("checkbox")
                # Two switches in turn never lead back to the fit before, which is kept.
                toggle = repaint(page, [switches.nth(at).click for at in (0, 2)], args.repeats)
                back = repaint(page, [switches.first.click], args.repeats)
            million = markers <= 1_000_000
            report(f"α to repaint, {markers:,} markers", slider, bare, 2.5 if million else None)
            report(f"toggle to repaint, {markers:,} markers", toggle, bare, 4 if million else 12)
            report(f"the same switch back, {markers:,} markers", back, bare, 4 if million else 12)


if __name__ == "__main__":
    main()
