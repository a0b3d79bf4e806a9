"""Checks the pages that tolk writes in a real browser. tests/browser/run installs what this needs."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

SAMPLES = Path(__file__).resolve().parent.parent / "samples/models"
NASTY = '</script><b>bold</b> <!-- &amp; a|b "x" 长江大桥 שלום עולם <img src=x.png>'
PHONE, DESKTOP = 360, 1200

folder = browser = None


def setUpModule():
    global folder, browser
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    options = webdriver.ChromeOptions()
    # Chromium's sandbox cannot start as root or in most containers. No name resolves, so nothing gets out.
    for flag in ("headless=new", "no-sandbox", "disable-gpu", "disable-dev-shm-usage"):
        options.add_argument("--" + flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    unittest.addModuleCleanup(browser.quit)
    browser.get("about:blank")


def tolk(*arguments):
    done = subprocess.run(
        [os.environ["TOLK"], *map(str, arguments), "--threads", "1"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def train(name, *settings):
    sets = [f"--set={setting}" for setting in ("training.updates=5", *settings)]
    tolk("train", SAMPLES / "transformer.yaml", "--out", folder / name, *sets)
    return folder / name


def find(selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def each(selector, expression):
    """Evaluates JavaScript on every element `e` that matches, in one round trip."""
    script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
    return browser.execute_script(script, selector)


def channels(colour):
    return [float(number) for number in re.findall(r"[\d.]+", colour)]


class PageTest(unittest.TestCase):
    """Every test also fails on a script error, or on a request for anything but the page itself."""

    def open(self, path, width=DESKTOP, scheme="light"):
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": width == PHONE}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.opened.add(path.as_uri())
        browser.get(path.as_uri())

    def setUp(self):
        self.opened = set()
        browser.get_log("performance")

    def tearDown(self):
        self.assertEqual(browser.get_log("browser"), [])
        events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
        urls = {e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"}
        self.assertEqual({url for url in urls if not url.startswith("data:")}, self.opened)

    def check_phone_and_dark(self, path):
        for scheme in ("light", "dark"):
            self.open(path, PHONE, scheme)
            self.assertEqual(each("html", "e.scrollWidth"), [PHONE])
            [[paper, ink]] = each("body", "[getComputedStyle(e).backgroundColor, getComputedStyle(e).color]")
            dark, light = (paper, ink) if scheme == "dark" else (ink, paper)
            self.assertLess(max(channels(dark)), 64)
            self.assertGreater(min(channels(light)), 192)


class AttentionPage(PageTest):
    @classmethod
    def setUpClass(cls):
        cls.model = train("deep", "model.encoder.layers=2", "model.decoder.layers=2")
        cls.page = folder / "attention.html"
        for output in (cls.page, folder / "attention.json"):
            tolk(
                "attention", cls.model, "The dog sleeps here.", "--target", "Der Hund schläft.", "-o", output
            )
        cls.panels = json.loads((folder / "attention.json").read_text())["attention"]
        cls.nasty = folder / "nasty.html"
        tolk("attention", cls.model, NASTY, "--target", NASTY, "-o", cls.nasty)

    def check_lit(self, weights):
        """The words are as bright as their weights, and the list names the heaviest."""
        colours = each("#columns span", "getComputedStyle(e).backgroundColor")
        self.assertEqual(len(colours), len(weights))
        for colour, weight in zip(colours, weights, strict=True):
            self.assertAlmostEqual([*channels(colour), 1][3], weight / max(weights), delta=0.006)
        heaviest = each("#strongest span", "parseInt(e.textContent)")[0]
        self.assertAlmostEqual(heaviest, 100 * max(weights), delta=0.51)

    def mean_row(self, row):
        rows = [head["weights"][row] for head in self.panels[0]["maps"]]
        return [sum(column) / len(rows) for column in zip(*rows, strict=True)]

    def test_pointing_lights_the_words_with_the_weights_of_the_json(self):
        self.open(self.page)
        self.assertEqual([panel["kind"] for panel in self.panels], ["encoder", "cross", "decoder"])
        for panel in self.panels:
            find(f"[data-kind={panel['kind']}]")[0].click()
            for side in ("rows", "columns"):
                self.assertEqual(each(f"#{side} span", "e.textContent"), [t["text"] for t in panel[side]])
            head = panel["maps"][2]
            Select(find("#layer")[0]).select_by_value(str(head["layer"]))
            Select(find("#head")[0]).select_by_value(str(head["head"]))
            for row in (3, 1):
                ActionChains(browser, duration=0).move_to_element(find("#rows span")[row]).perform()
                self.check_lit(head["weights"][row])

    def test_the_keyboard_points(self):
        self.open(self.page)
        find("#head")[0].send_keys(Keys.TAB)
        ActionChains(browser).send_keys(Keys.TAB * 2).perform()
        self.check_lit(self.mean_row(2))

    def test_a_finger_points(self):
        self.open(self.page, PHONE)
        box = each("#rows span", "e.getBoundingClientRect().toJSON()")[2]
        finger = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind, points in (("touchStart", [finger]), ("touchEnd", [])):
            browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self.check_lit(self.mean_row(2))

    def test_choosing_a_head_draws_its_whole_map(self):
        self.open(self.page)
        find("#heads button")[1].click()
        weights = sum(self.panels[0]["maps"][1]["weights"], [])
        colours = each("#matrix td", "getComputedStyle(e).backgroundColor")
        for colour, weight in zip(colours, weights, strict=True):
            self.assertAlmostEqual([*channels(colour), 1][3], weight / max(weights), delta=0.006)

    def test_text_is_shown_as_typed(self):
        self.open(self.nasty)
        self.assertEqual(each("#source, #target", "e.innerText"), [NASTY, NASTY])
        self.assertEqual(each("#rows", "e.innerText"), [NASTY + " </s>"])
        self.assertEqual(find("dd b, .sentence b, table b, img"), [])
        left = dict(each("#rows span", "[e.textContent, e.getBoundingClientRect().left]"))
        self.assertGreater(left["ש"], left["ע"], "Hebrew runs from right to left")

    def test_it_fits_a_phone_in_light_and_dark(self):
        self.check_phone_and_dark(self.nasty)

    def test_the_picture_is_well_formed(self):
        tolk("attention", self.model, NASTY, "--target", "a\x1b&", "--mean", "-o", folder / "nasty.svg")
        self.open(folder / "nasty.svg")
        self.assertEqual(find("parsererror"), [])
        self.assertEqual(each("text", "e.textContent")[0].strip("\u2068\u2069"), NASTY)

    def test_a_model_without_attention_says_so(self):
        rnn = "{type: rnn, layers: 1, dim: 8}"
        recipe = folder / "rnn.yaml"
        recipe.write_text(
            f"extends: {SAMPLES / 'transformer.yaml'}\nmodel: {{encoder: {rnn}, decoder: {rnn}}}\n"
        )
        tolk("train", recipe, "--out", folder / "rnn", "--set", "training.updates=1")
        tolk("attention", folder / "rnn", "The <b>dog</b> waits.", "-o", folder / "context.html")
        self.check_phone_and_dark(folder / "context.html")
        self.assertIn("no attention", find("#context")[0].text)
        self.assertEqual(each("#context bdi", "e.innerText"), ["The", "<b>dog</b>", "waits."])


class ComparisonReport(PageTest):
    @classmethod
    def setUpClass(cls):
        for name, sample in (("source", "pairs.en"), ("reference", "pairs.de")):
            (folder / name).write_text(NASTY + "\n" + (SAMPLES / sample).read_text())
        # This system alone gets the first line right, which puts that line among the examples.
        shutil.copy(folder / "reference", folder / "perfect.de")
        tolk(
            "compare",
            *(SAMPLES / "format-1" / name for name in ("transformer", "lstm")),
            *("--system", folder / "perfect.de", "--out", folder / "compared"),
            *("--source", folder / "source", "--reference", folder / "reference"),
        )
        cls.page = folder / "compared/report.html"

    def test_text_is_shown_as_typed(self):
        self.open(self.page)
        self.assertIn(NASTY, each("dd", "e.innerText"))
        self.assertEqual(find("dd b, table b, img"), [])

    def test_the_charts_are_drawn_and_the_links_lead_somewhere(self):
        self.open(self.page)
        self.assertGreater(min(each("svg", "e.getBoundingClientRect().height")), 100)
        self.assertEqual(set(each("nav a", "document.querySelector(e.hash) !== null")), {True})

    def test_it_fits_a_phone_in_light_and_dark(self):
        self.check_phone_and_dark(self.page)


if __name__ == "__main__":
    unittest.main()
