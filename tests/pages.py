"""Looking at a report in Chromium, or in Firefox."""

import base64
import gzip
import json
import os
import re
import shutil
import zlib
from contextlib import contextmanager, suppress

import pytest

from gaplens.home import Home
from gaplens.paper.report import study
from gaplens.report.build import write_report
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings

PHOTO = rb'/9j/4AA|\xff\xd8\xff\xe0|id="photo'  # a JPEG, in base 64 or not, or a figure's photo
_NO_VALUE = r".{0,40}(?:undefined|NaN|\bnull\b|\[object ).{0,40}"
_LABEL_FAULTS = """() => {
    const frame = document.querySelector("svg").getBoundingClientRect();
    const labels = [...document.querySelectorAll("text")].filter((t) => t.textContent.trim());
    // A text's box includes the font's line spacing, which neighbours may share.
    const inked = (text) => {
        const { left, right, top, bottom } = text.getBoundingClientRect();
        const upright = Math.abs(text.getCTM().b) < 0.01;
        const [x, y] = upright ? [0, 0.22 * (bottom - top)] : [0.22 * (right - left), 0];
        return { left: left + x, right: right - x, top: top + y, bottom: bottom - y };
    };
    const boxes = labels.map(inked), faults = [];
    boxes.forEach((a, i) => {
        const { left, right, top, bottom } = frame;
        if (a.left < left || a.right > right || a.top < top || a.bottom > bottom)
            faults.push(`${labels[i].textContent} is clipped`);
        boxes.slice(0, i).forEach((b, j) => {
            if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
                faults.push(`${labels[i].textContent} overlaps ${labels[j].textContent}`);
        });
    });
    return faults;
}"""


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        pytest.skip("no Chromium on PATH or in $CHROMIUM")
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[offline])


@contextmanager
def firefox():
    """Playwright drives a stock Firefox through WebDriver BiDi, under the channel's name."""
    from playwright.sync_api import sync_playwright

    path = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        pytest.skip("no Firefox on PATH or in $FIREFOX")
    offline = {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5}
    with sync_playwright() as playwright:
        launched = playwright.firefox.launch(
            channel="moz-firefox", executable_path=path, firefox_user_prefs=offline
        )
        with launched:
            yield launched


@contextmanager
def report_page(browser, home, width=1280, choice="", **options):
    """Fails if the page makes a request, opens an alert, logs anything or overflows sideways, or
    if a script's missing value shows in its text."""
    address, events = (home / "report" / "index.html").as_uri(), []
    with browser.new_page(viewport={"width": width, "height": 900}, **options) as page:
        script = (home / "private" / "page-").as_uri()
        inside = ("data:", "blob:", address, script)
        page.on("request", lambda r: r.url.startswith(inside) or events.append(r.url))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        # A copy of report/ asks for its script in private/, and the browser logs that it is absent.
        page.on("console", lambda m: m.location["url"].startswith(script) or events.append(m.text))
        page.on("pageerror", lambda error: events.append(error))
        page.goto(address + choice)
        settle(page)
        yield page
        settle(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert re.findall(_NO_VALUE, page.locator("main").text_content()) == []
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert events == []


def settle(page):
    """Waits until the page shows what was last chosen."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    page.locator("main[aria-busy=false]").wait_for()


def choose(page, **choices):
    for name, value in choices.items():
        page.locator(f"#choose-{name}").select_option(value)
        settle(page)


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true; })")
    settle(page)


def figure(page, title):
    return page.locator("figure", has=page.locator("h3", has_text=title))


def saved(page, shown, kind):
    """The text of the file that a figure's link SVG or CSV gives."""
    # Playwright hears of no download in Firefox, so the file is caught as the page makes it.
    page.evaluate("URL.createObjectURL = (file) => { window.saved = file; return 'data:,'; }; 0")
    shown.get_by_role("button", name=kind, exact=True).click()
    return page.evaluate("window.saved.text()")


def in_view(locator):
    return locator.evaluate(
        """(element) => {
            const { top, bottom, left, right } = element.getBoundingClientRect();
            const at = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
            return top >= 0 && bottom <= innerHeight && element.contains(at);
        }"""
    )


def cells(shown):
    """The texts of a figure's table."""
    return shown.locator("tbody tr").evaluate_all(
        "rows => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
    )


def axe_findings(page, within=None):
    """The serious and critical ones."""
    from axe_playwright_python.sync_playwright import Axe

    violations = Axe().run(page, within).response["violations"]
    return [
        (found["id"], [node["html"][:120] for node in found["nodes"][:3]])
        for found in violations
        if found["impact"] in ("serious", "critical")
    ]


def rewritten(home, **report):
    """Writes the report again from the warehouse as it is, with these settings of [report]."""
    settings = load_settings(home / "audit.toml")
    settings = settings.model_copy(update={"report": settings.report.model_copy(update=report)})
    plan = AuditPlan(Home(home), settings)
    write_report(
        plan.home.warehouse,
        plan.home,
        settings,
        plan.task,
        plan.photos,
        plan.conditions,
        study,
        print,
    )
    return home


def packed(home):
    """What the page carries for its scripts."""
    page = (home / "report" / "index.html").read_text(encoding="utf-8")
    [rows] = re.findall(r'<script id="rows"[^>]*>([^<]*)', page)
    return json.loads(gzip.decompress(base64.b64decode(rows)))


def decoded(folder):
    """The bytes of each file, followed by all that is packed or compressed in it."""
    return {
        path.relative_to(folder).as_posix(): _decoded(path.read_bytes())
        for path in folder.rglob("*")
        if path.is_file()
    }


def _decoded(content):
    parts = [content]
    for packing in re.findall(rb"H4sI[\w+/]+=*", content):  # gzip in base 64
        parts.append(gzip.decompress(base64.b64decode(packing)))
    for stream in re.findall(rb"stream\n(x.*?)\nendstream", content, re.S):  # in a PDF
        with suppress(zlib.error):
            parts.append(zlib.decompress(stream))
    return b"\n".join(parts)


def holding(folder, pattern):
    """By file, the first text in it that matches."""
    found = {name: re.search(pattern, content) for name, content in decoded(folder).items()}
    return {name: match[0] for name, match in found.items() if match}


def moved_export(home, name):
    """A file that earlier releases wrote to report/, in whichever of the two folders has it now."""
    [path] = (each for top in ("report", "private") if (each := home / top / name).exists())
    return path


def label_faults(browser, home):
    """For each figure that has any, its clipped and overlapping labels."""
    faults = {}
    with browser.new_page() as page:
        for path in sorted(home.glob("*/figures/**/*.svg")):
            page.goto(path.as_uri())
            faults[path.name] = faults.get(path.name, []) + page.evaluate(_LABEL_FAULTS)
    assert faults
    return {name: found for name, found in faults.items() if found}
