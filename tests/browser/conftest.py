"""Real browsers, in which a console error or a request to the outside fails the test."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.browser.firefox import running_firefox

BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
# Each window would spend a second of CPU on its address bar. Chromium reads only the last such
# list, so this one repeats those of Playwright's that stop traffic or would upset a test.
UNWANTED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,"
    "MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch,"
    "LensOverlay,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,"
    "DestroyProfileOnBrowserClose,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "AvoidCorsURLLoaderRestartOnRedirect,ThirdPartyStoragePartitioning"
)
QUIET_FLAGS = [
    f"--disable-features={UNWANTED_FEATURES}",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.browser)


def _no_browser(reason):
    if os.environ.get("KALIGEN_REQUIRE_BROWSER") == "1":
        pytest.fail(f"{reason}, and KALIGEN_REQUIRE_BROWSER=1 forbids skipping", pytrace=False)
    pytest.skip(f"{reason}, so the pages were not tested in a browser")


# Not for the whole session: Playwright keeps an event loop running, which would upset Dask's.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSER_NAMES)), None)
    if program is None:
        _no_browser("no Chromium is on PATH (on Debian: apt-get install chromium)")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _no_browser('Playwright is not installed (pip install ".[test]")')
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=QUIET_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        _no_browser("no Firefox is on PATH (on Debian: apt-get install firefox-esr)")
    with running_firefox(program, tmp_path_factory.mktemp("firefox")) as running:
        yield running


def _belongs_to(address, url):
    """A file may load nothing but itself; a served page, only what its own server has."""
    page, asked = urlsplit(address), urlsplit(url)
    if asked.scheme in ("data", "blob"):
        return True
    return asked[:3] == page[:3] if page.scheme == "file" else asked[:2] == page[:2]


@pytest.fixture
def page_faults():
    """What went wrong in the visited pages. A test that expects a fault removes it."""
    faults = []
    yield faults
    assert not faults, "\n".join(faults)


@pytest.fixture
def visit(browser, page_faults):
    """Open a file or an address: visit(folder / "report.html", width=400) gives the page."""
    contexts = []

    def open_page(place, width=1280, height=900, **options):
        address = place.resolve().as_uri() if isinstance(place, Path) else place

        def screen(route):
            if _belongs_to(address, route.request.url):
                route.continue_()
            else:
                page_faults.append(f"outside request: {route.request.url}")
                route.abort()

        def listen(message):
            if message.type == "error":
                page_faults.append(f"console error: {message.text}")

        context = browser.new_context(viewport={"width": width, "height": height}, **options)
        contexts.append(context)
        context.route("**/*", screen)
        page = context.new_page()
        page.on("console", listen)
        page.on("pageerror", lambda error: page_faults.append(f"page error: {error}"))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def overflow():
    """By how many pixels a page scrolls sideways."""
    return lambda page: page.evaluate(
        "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    )
