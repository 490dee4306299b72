"""Headless Chromium for tests of pages: `from tests.browser import browser, page  # noqa: F401`."""

import os
import shutil

import pytest

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    """One for each module, since Playwright's event loop must be gone before another can start."""
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        pytest.skip("no chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=executable, args=_QUIET, chromium_sandbox=not is_root)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A fresh page. The test fails if a script throws or logs an error, or if the page breaks its security policy."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(20_000)
    tab = context.new_page()
    errors = []
    tab.on("pageerror", lambda error: errors.append(str(error)))
    tab.on("console", lambda message: errors.append(message.text) if _is_fault(message) else None)
    yield tab
    context.close()
    assert errors == []


def serious_violations(page):
    """What axe-core rates serious or critical in the page as it is now: each rule, with the elements that break it."""
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page).response["violations"]
    return {
        rule["id"]: [node["html"] for node in rule["nodes"]]
        for rule in found
        if rule["impact"] in ("serious", "critical")
    }


def _is_fault(message):
    """A request that a server turns down is for the test to judge."""
    return message.type == "error" and not message.text.startswith("Failed to load resource")
