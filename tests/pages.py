"""Looking at a report in Chromium."""

from contextlib import contextmanager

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
def report_page(browser, home, width=1280):
    """Fails if the page makes a request, opens a dialog, logs an error or overflows sideways."""
    address, events = (home / "report" / "index.html").as_uri(), []
    with browser.new_page(viewport={"width": width, "height": 900}) as page:
        page.on("request", lambda r: r.url.startswith(("data:", "file:")) or events.append(r.url))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        yield page
    assert events == []


def label_faults(browser, home):
    """For each figure that has any, its clipped and overlapping labels."""
    faults = {}
    with browser.new_page() as page:
        for path in sorted(home.glob("report/figures/**/*.svg")):
            page.goto(path.as_uri())
            faults[path.name] = faults.get(path.name, []) + page.evaluate(_LABEL_FAULTS)
    assert faults
    return {name: found for name, found in faults.items() if found}
