import os
import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.speed.web import running_server


@pytest.fixture(scope="session")
def server(_private_cache):
    """The address and process of a real `enerprop serve`, without fetched data."""
    with running_server(os.environ | {"ENERPROP_DATA": ""}) as found:
        yield found


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server[0], timeout=120, trust_env=False) as connection:
        yield connection


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "CI must install chromium"
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def page(browser, server):
    """A tab on the home page. A script error, a dialog or a request to another host fails the test."""
    tab, faults = browser.new_page(base_url=server[0]), []
    tab.set_default_timeout(60_000)
    tab.on("pageerror", faults.append)
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on(
        "console", lambda message: "Content Security Policy" in message.text and faults.append(message.text)
    )
    tab.on(
        "request", lambda request: request.url.startswith((server[0], "file:")) or faults.append(request.url)
    )
    tab.goto("/")
    yield tab
    tab.close()
    assert not faults
