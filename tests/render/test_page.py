"""The HTML page, in Chromium."""

import html
import json
import re
import shutil
import subprocess

import made_up
import pytest

from derive.render.build import source
from derive.render.catalogue import Catalogue
from derive.render.compose import compose
from derive.render.markup import HTML

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")

# The page allows no script, so this one looks at it from a frame around it.
PROBE = """<iframe style="width: 1000px; height: 800px" srcdoc="PAGE"></iframe><script>
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const line = page.querySelector(".proof details:not([open])"), found = line.querySelector(".found");
  const closed = !found.checkVisibility();
  line.querySelector("summary").click();
  const fraction = page.querySelector("mfrac"), [above, below] = [...fraction.children].map(
    part => part.getBoundingClientRect());
  document.body.textContent = JSON.stringify({
    closed, opened: found.checkVisibility(), found: found.textContent,
    stacked: above.bottom <= below.top,
    links: all("a").length,
    dangling: all("a").filter(link => !page.getElementById(link.getAttribute("href").slice(1))).length,
    repeated: all("[id]").length - new Set(all("[id]").map(element => element.id)).size,
    failed: all(".failed .found").filter(element => element.checkVisibility()).map(e => e.textContent),
    curves: all(".failed svg .side").filter(curve => curve.getBoundingClientRect().width > 100).length,
    overflowing: all("html, .display").filter(box => box.scrollWidth > box.clientWidth).length,
    fetched: frames[0].performance.getEntriesByType("resource").length,
  });
};
</script>"""


@pytest.fixture(scope="module")
def page():
    catalogue = Catalogue(made_up.showcase(), made_up.LIBRARY)
    return source(compose(catalogue, solutions=True, draft=True, linked=True), HTML)


@pytest.fixture(scope="module")
def seen(page, tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    folder = tmp_path_factory.mktemp("page")
    probe = folder / "probe.html"
    probe.write_text('<meta charset="utf-8">' + PROBE.replace("PAGE", html.escape(page)), encoding="utf-8")
    options = ["--headless", "--no-sandbox", "--disable-background-networking", f"--user-data-dir={folder}"]
    command = [CHROMIUM, *options, "--dump-dom", probe.as_uri()]
    dump = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return json.loads(html.unescape(re.search(r"<body>(.*)</body>", dump, re.DOTALL)[1]))


def test_it_needs_nothing_else(page):
    assert not re.search(r"<script|src=|url\(|@import", page)
    assert all(target.startswith(("#", "data:")) for target in re.findall(r'href="([^"]*)"', page))


def test_a_line_opens_to_its_reasons_and_side_conditions(seen):
    assert seen["closed"] and seen["opened"]
    assert "Monotonicity of expectation" in seen["found"] and "Side conditions. n>0" in seen["found"]


def test_every_link_has_one_target(seen):
    assert seen["links"] > 20 and seen["dangling"] == seen["repeated"] == 0


def test_a_failed_line_shows_its_counterexample_and_both_sides(seen):
    assert any("Counterexample. Suppose that x=\N{MINUS SIGN}1" in text for text in seen["failed"])
    assert seen["curves"] == 2


def test_the_mathematics_is_laid_out_within_the_page(seen):
    assert seen["stacked"] and seen["overflowing"] == 0 and seen["fetched"] == 0
