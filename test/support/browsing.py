"""Chromium, and what a person does with the console in it."""

import shutil
from contextlib import contextmanager

import pytest

browsers = pytest.importorskip("playwright.sync_api", reason="Playwright is in the dev extra")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")
PATIENCE_MS = 120_000
"""Only a test that is about to fail waits this long."""
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True},
}
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    with browsers.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS, timeout=0)


@contextmanager
def opened(browser, url, screen="desktop"):
    """The page, which must raise no error and ask for nothing from elsewhere."""
    with browser.new_context(**SCREENS[screen]) as context:
        page, asked_for, errors = context.new_page(), [], []
        page.set_default_timeout(PATIENCE_MS)
        page.on("request", lambda request: asked_for.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        try:
            yield page
        finally:
            assert not errors and all(each.startswith(url) for each in asked_for)


def send(page, text):
    page.get_by_label("Command").fill(text)
    press(page, "Send")


def press(page, name):
    page.get_by_role("button", name=name).click()


def shows(page, selector, text=None):
    page.locator(selector, has_text=text).first.wait_for()


def lacks(page, selector, text=None):
    page.locator(selector, has_text=text).first.wait_for(state="hidden")


def box_of(page, object_id):
    return page.locator(f".box[aria-label*=', object {object_id}']")


def on_picture(page, x, y):
    """The place on the screen of a point that is given in shares of the picture."""
    page.locator("#view").scroll_into_view_if_needed()
    page.locator("#surface:enabled").wait_for()
    view = page.locator("#view").bounding_box()
    return view["x"] + x * view["width"], view["y"] + y * view["height"]
