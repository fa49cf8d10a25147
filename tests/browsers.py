"""Debian's Chromium and Firefox, driven by Playwright.

Import `browsers`, `downloads`, `visit` and `save` in a conftest. A test runs in Chromium or, with
`@in_both`, in Firefox too.
"""

import time
from contextlib import ExitStack
from functools import cache, partial

import pytest
from playwright.sync_api import sync_playwright

from tests.prerequisites import program

PATIENCE_SECONDS = 120

in_both = pytest.mark.parametrize("visit", ["chromium", "firefox"], indirect=True)

# Neither browser may look up a name, so only files and loopback addresses open.
_CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "browser.download.alwaysOpenPanel": False,
}


def launch(playwright, name, **options):
    if name == "chromium":
        return playwright.chromium.launch(
            executable_path=program("chromium"), args=_CHROMIUM_FLAGS, **options
        )
    return playwright.firefox.launch(
        channel="moz-firefox",  # a stock Firefox, over WebDriver BiDi
        executable_path=program("firefox-esr"),
        firefox_user_prefs=_FIREFOX_PREFERENCES,
        **options,
    )


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")  # no longer: Playwright holds this thread's event loop
def browsers(downloads):
    """`browsers(name)` starts each on first use."""
    with sync_playwright() as playwright, ExitStack() as started:
        opened = partial(launch, playwright, downloads_path=downloads)
        yield cache(lambda name: started.enter_context(opened(name)))


@pytest.fixture
def visit(request, browsers):
    """Opens a path or an address. The test fails if the page throws, asks, or leaves its site."""
    context, faults = browsers(getattr(request, "param", "chromium")).new_context(), []
    context.set_default_timeout(1000 * PATIENCE_SECONDS)

    def open_page(place):
        address = place if isinstance(place, str) else place.as_uri()
        own = "about:", "blob:", "data:", "/".join(address.split("/")[:3])
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Security" in line.text and faults.append(line.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def save(downloads):
    """`save(button)` clicks, and returns the file's bytes. Firefox sends no event for a blob."""

    def finished():
        files = [
            each for each in downloads.iterdir() if each.suffix not in (".crdownload", ".part")
        ]
        return {each for each in files if each.stat().st_size}

    def click(button):
        before, deadline = finished(), time.monotonic() + PATIENCE_SECONDS
        button.click()
        while not (new := finished() - before):
            assert time.monotonic() < deadline, "nothing was saved"
            button.page.wait_for_timeout(100)
        return new.pop().read_bytes()

    return click
