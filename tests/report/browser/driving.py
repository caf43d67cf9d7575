"""A real browser, driven as a reader would."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urldefrag, urlencode

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

PROGRAMS = {
    "chromium": (["chromium", "chromium-browser"], "chromedriver"),
    "firefox": (["firefox-esr", "firefox"], "geckodriver"),
}
CHROMIUM_FLAGS = "headless disable-gpu disable-quic disable-component-update disable-sync"
PATIENCE_SECONDS = 60
MOST_TAB_STOPS = 25
# It runs before the page's own script.
WATCH = """() => {
    window.faults = [];
    addEventListener("error", ({ message }) => faults.push(message));
    addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));
    addEventListener("securitypolicyviolation", (event) => faults.push(event.violatedDirective));
}"""


def launch(name, downloads):
    names, driver = PROGRAMS[name]
    program, driver_path = next(filter(None, map(shutil.which, names)), None), shutil.which(driver)
    if not program or not driver_path:
        pytest.skip(f"{name} or {driver} is not on the PATH")
    if name == "chromium":
        options, service = webdriver.ChromeOptions(), webdriver.ChromeService(driver_path)
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in CHROMIUM_FLAGS.split() + ["no-sandbox"] * is_root:
            options.add_argument(f"--{flag}")
        allowed = {"profile.default_content_setting_values.automatic_downloads": 1}
        options.add_experimental_option(
            "prefs", allowed | {"download.default_directory": str(downloads)}
        )
    else:
        options, service = webdriver.FirefoxOptions(), webdriver.FirefoxService(driver_path)
        options.add_argument("--headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
    options.binary_location, options.enable_bidi = program, True
    browser = {"chromium": webdriver.Chrome, "firefox": webdriver.Firefox}[name](options, service)
    browser.script.add_preload_script(WATCH)
    return browser


class Page:
    """Selectors find only what is on view."""

    def __init__(self, browser, downloads):
        self.browser, self._downloads = browser, downloads

    def open(self, link, width=1400, height=900, **state):
        self.browser.get("about:blank")
        viewport = {"width": width, "height": height}
        context = self.browser.current_window_handle
        self.browser.browsing_context.set_viewport(context=context, viewport=viewport)
        self.browser.get(f"{link}#{urlencode(state)}")
        return self.settled()

    def go(self, **state):
        self.browser.get(f"{urldefrag(self.browser.current_url).url}#{urlencode(state)}")

    @contextmanager
    def other_tab(self):
        first = self.browser.current_window_handle
        self.browser.switch_to.new_window("tab")
        try:
            yield
        finally:
            self.browser.close()
            self.browser.switch_to.window(first)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def until(self, condition):
        ignored = [StaleElementReferenceException]
        waiting = WebDriverWait(self.browser, PATIENCE_SECONDS, 0.05, ignored)
        return waiting.until(lambda _: condition())

    def settled(self):
        self.until(lambda: self.run("return !document.querySelector('[aria-busy]')"))
        return self

    def all(self, selector, what="node"):
        return self.settled().run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((node) => node.checkVisibility({ visibilityProperty: true }))"
            f".map((node) => {what})",
            selector,
        )

    def one(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def texts(self, selector):
        return self.all(selector, "node.textContent")

    def text(self, selector):
        return self.until(lambda: self.texts(selector))[0]

    def click(self, selector):
        self.one(selector).click()

    def choose(self, name, value):
        Select(self.one(f"select[name={name}]")).select_by_value(value)

    def fill(self, selector, *keys):
        field = self.one(selector)
        self.run("arguments[0].focus(); arguments[0].select()", field)
        field.send_keys(Keys.BACKSPACE, *keys)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def tab_to(self, selector):
        for _ in range(MOST_TAB_STOPS):
            self.press(Keys.TAB)
            if self.run("return document.activeElement.matches(arguments[0])", selector):
                return
        pytest.fail(f"The Tab key does not reach {selector}")

    def overflow(self):
        """By how many pixels the page, or the view in it, must be scrolled sideways."""
        frames = "html, #views > section, .scroller, #detail"
        return max(self.all(frames, "node.scrollWidth - node.clientWidth"))

    def phrases(self):
        return self.texts("td.phrase > bdi")

    def download(self, selector):
        """The bytes of the file that a click saves."""

        def finished():
            files = list(self._downloads.glob("[!.]*"))
            is_whole = len(files) == 1 and files[0].suffix not in (".crdownload", ".part")
            return is_whole and files[0].stat().st_size and files[0]

        self.click(selector)
        path = self.until(finished)
        contents = path.read_bytes()
        path.unlink()
        return contents

    def faults(self):
        return self.run("return window.faults ?? []")
