"""Drives headless Chromium through the chromedriver on PATH, and checks the layout of pages.

WebDriver is JSON over HTTP, so the tests speak it themselves, with Python's standard library.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import urlsplit

from program import ProgramTest, send, until

PHONE = (390, 800)
LAPTOP = (1366, 700)
PROJECTOR = (1920, 1080)
# WebDriver's codes for keys, and the field by which it refers to an element.
ENTER, SPACE, END, HOME, LEFT, DOWN = "\ue007", "\ue00d", "\ue010", "\ue011", "\ue012", "\ue015"
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    # Otherwise chromedriver looks up "localhost", which a minimal system may not know.
    "--remote-debugging-pipe",
    # The browser must reach nothing but the server under test.
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Chromium does not start as root with its sandbox on.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]

LAYOUT_PROBLEMS = """
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    const problems =
        document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
    const stage = document.querySelector(".stage")?.getBoundingClientRect();
    const nodes = [...document.querySelectorAll("[data-node]")].map((node) => ({
        name: node.dataset.node,
        box: node.querySelector("rect").getBoundingClientRect(),
        texts: [...node.querySelectorAll("text")].map((text) => text.getBoundingClientRect()),
    }));
    const within = (a, b) =>
        a.left >= b.left - 1 && a.right <= b.right + 1 &&
        a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
    const overlap = (a, b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    nodes.forEach(({ name, box, texts }, i) => {
        if (!within(box, stage) || !texts.every((text) => within(text, box)))
            problems.push(`${name} is clipped`);
        if (texts.some((text) => text.height < 11)) problems.push(`${name} is too small`);
        if (nodes.slice(0, i).some((other) => overlap(other.box, box)))
            problems.push(`${name} overlaps`);
    });
    return stage && !nodes.length ? ["the fabric is empty"] : problems;
"""


class BrowserError(Exception):
    pass


class Page:
    """A browser with one page. It saves downloads in the given folder."""

    def __init__(self, driver_port, downloads):
        self.port, self.prefix = driver_port, "/session"
        wanted = {
            "goog:chromeOptions": {
                "args": FLAGS,
                "prefs": {"download.default_directory": str(downloads)},
            },
            "goog:loggingPrefs": {"browser": "SEVERE", "performance": "ALL"},
        }
        self.prefix += "/" + self.call("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]

    def call(self, path, body=None, method=None):
        status, text = send(self.port, self.prefix + path, body, method=method)
        value = json.loads(text)["value"]
        if status != 200:
            raise BrowserError(value["message"])
        return value

    def close(self):
        self.call("", method="DELETE")

    def open(self, url):
        self.origin = urlsplit(url)[:2]
        self.call("/url", {"url": url})

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.devtools("Emulation.setDeviceMetricsOverride", **size)

    def devtools(self, command, **params):
        return self.call("/goog/cdp/execute", {"cmd": command, "params": params})

    def open_tab(self, url):
        self.call("/window", {"handle": self.call("/window/new", {"type": "tab"})["handle"]})
        self.open(url)

    def run(self, script, *args):
        """Runs the body of an async function in the page, and returns its result."""
        return self.call("/execute/sync", {"script": script, "args": args})

    def all(self, selector):
        return self.call("/elements", {"using": "css selector", "value": selector})

    def find(self, selector):
        """Waits for an element, and returns the first."""
        return until(lambda: self.all(selector))[0]

    def texts(self, selector):
        return self.run(
            """return [...document.querySelectorAll(arguments[0])]
                   .map((element) => element.innerText || element.textContent)""",
            selector,
        )

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def wait_for_text(self, selector, pattern):
        until(lambda: re.search(pattern, self.text(selector)))

    def ask(self, element, question):
        return self.call(f"/element/{element[ELEMENT]}/{question}")

    def control(self, role, name):
        """Waits for a control as a screen reader finds it: by its role and how its name begins."""

        def matching():
            for element in self.all("button, input, select"):
                if self.ask(element, "computedlabel").strip().startswith(name):
                    if self.ask(element, "computedrole") == role:
                        return element

        return until(matching)

    def click(self, element):
        """Clicks with the mouse, on whatever lies at the element's centre."""
        steps = [
            {"type": "pointerMove", "origin": element, "x": 0, "y": 0},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        self.call("/actions", {"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]})

    def press(self, element, key):
        self.run("arguments[0].focus()", element)
        steps = [{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}]
        self.call("/actions", {"actions": [{"type": "key", "id": "keys", "actions": steps}]})

    def choose(self, menu, text):
        """Chooses an option in the menu of the given name."""
        option = self.run(
            "return [...arguments[0].options].find((option) => option.text === arguments[1])",
            self.control("combobox", menu),
            text,
        )
        self.call(f"/element/{option[ELEMENT]}/click", {})

    def problems(self):
        """Returns what the page threw or logged as an error, and its requests to other origins."""
        errors = [entry["message"] for entry in self.call("/se/log", {"type": "browser"})]
        events = [
            json.loads(entry["message"])["message"]
            for entry in self.call("/se/log", {"type": "performance"})
        ]
        return errors + [
            url
            for event in events
            if event["method"] == "Network.requestWillBeSent"
            and (url := event["params"]["request"]["url"]).startswith("http")
            and urlsplit(url)[:2] != self.origin
        ]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def try_browser(driver_port):
    """Raises unless a browser starts and reads a temporary file. A snap has a /tmp of its own."""
    with tempfile.TemporaryDirectory(prefix="rocesim-") as folder:
        path = Path(folder, "trial.html")
        path.write_text("<h1>trial</h1>")
        page = Page(driver_port, folder)
        try:
            page.open(path.as_uri())
            if page.text("h1") != "trial":
                raise BrowserError(f"it cannot read files in {path.parent.parent}")
        finally:
            page.close()


class BrowserTest(ProgramTest):
    """Skips its tests, saying why, where there is no browser that works."""

    @classmethod
    def setUpClass(cls):
        cls.no_browser = None
        if not shutil.which("chromedriver"):
            cls.no_browser = "there is no chromedriver on PATH"
            return
        cls.driver_port = free_port()
        driver = subprocess.Popen(["chromedriver", f"--port={cls.driver_port}", "--silent"])
        cls.addClassCleanup(driver.wait)
        cls.addClassCleanup(driver.terminate)
        until(lambda: is_listening(cls.driver_port) or driver.poll() is not None)
        try:
            try_browser(cls.driver_port)
        except (BrowserError, OSError) as error:
            cause = " ".join(str(error).splitlines()[:2])
            cls.no_browser = f"chromedriver gives no working browser: {cause}"

    def setUp(self):
        if self.no_browser:
            raise unittest.SkipTest(self.no_browser)
        super().setUp()

    def visit(self, url):
        """Opens a page in a browser of its own. The test fails if the page has had any problems."""
        page = Page(self.driver_port, self.scratch)
        self.addCleanup(page.close)
        self.addCleanup(lambda: self.assertEqual(page.problems(), []))
        page.resize(*LAPTOP)
        page.open(url)
        page.find("h1")
        return page

    def assert_legible(self, page):
        """Nothing is wider than the window, and labels neither overlap nor leave their boxes."""
        self.assertEqual(page.run(LAYOUT_PROBLEMS), [])
