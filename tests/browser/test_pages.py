"""Checks the pages that tolk writes in a real browser. tests/browser/run installs what this needs."""

import json
import math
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
from selenium.webdriver.support.wait import WebDriverWait
from serving import serving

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
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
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
        url = path.as_uri() if isinstance(path, Path) else path
        self.opened.add(url)
        browser.get(url)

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

    def test_special_tokens_can_be_hidden_and_the_other_weights_stay(self):
        self.open(self.page)
        find("#rows span")[2].click()
        find("#hide")[0].click()
        words = [token["text"] for token in self.panels[0]["columns"][:-1]]
        self.assertEqual(each("#columns span", "e.textContent"), words)
        self.check_lit(self.mean_row(2)[:-1])
        self.assertIn("less than 100%", find("#sums")[0].text)

    def test_repeated_words_are_told_apart(self):
        tolk("attention", self.model, "长江市长", "--target", "Hund", "-o", folder / "twice.html")
        self.open(folder / "twice.html")
        self.assertEqual(each("#matrix tbody th", "e.textContent"), ["长₁", "江", "市", "长₂", "</s>"])
        self.assertEqual(each("#rows [data-nth]", "getComputedStyle(e, '::after').content"), ['"₁"', '"₂"'])

    def test_a_model_without_an_encoder_says_that_its_rows_are_parts(self):
        model = train("alone", "model.encoder=none")
        tolk("attention", model, "The dog", "--target", "Hund", "-o", folder / "alone.html")
        self.open(folder / "alone.html")
        self.assertEqual(find("#sums")[0].text, "It sums to 100%.")
        find("[data-kind=cross]")[0].click()
        self.assertIn("only over both maps", find("#sums")[0].text)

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


class InspectPage(PageTest):
    @staticmethod
    def inspect(name, model, *arguments):
        """Returns the page, and the sentences of the JSON for the same arguments."""
        for extension in ("html", "json"):
            tolk("inspect", model, *arguments, "-o", folder / f"{name}.{extension}")
        return folder / f"{name}.html", json.loads((folder / f"{name}.json").read_text())["sentences"]

    @classmethod
    def setUpClass(cls):
        texts = ("The dog sleeps here.", "--against", "The cat sleeps here.", "--beam", 3)
        cls.page, cls.sentences = cls.inspect("pair", SAMPLES / "format-4/transformer", *texts)
        cls.lstm, cls.lstm_sentences = cls.inspect("lstm", SAMPLES / "format-4/lstm", *texts)

    def click(self, *ids):
        for name in ids:
            browser.find_element(By.ID, name).click()

    def check_numbers(self, selector, expected, delta=0.0051):
        """None stands for a cell without a number."""
        texts = each(selector, "e.textContent.replace('−', '-').replace('%', '')")
        for text, number in zip(texts, expected, strict=True):
            if number is None:
                self.assertIn(text, ("–", "-∞"))
            else:
                self.assertAlmostEqual(float(text), number, delta=delta)

    def test_stepping_through_a_head_shows_the_numbers_of_the_json(self):
        self.open(self.page)
        self.click("view-attention")
        Select(find("#kind")[0]).select_by_value("decoder")
        Select(find("#head")[0]).select_by_value("2")
        self.click("token-0-2")
        layer = self.sentences[0]["target"]["attention"][0]
        head, query = layer["heads"][1], 2
        masked = [None] * (len(head["k"]) - query - 1)
        products = [
            sum(a * b for a, b in zip(head["q"][query], k, strict=True)) for k in head["k"][: query + 1]
        ]
        column = ".card:first-child .keys td.now"
        for expected in (products, [product * layer["scale"] for product in products], head["scores"][query]):
            self.click("next")
            self.check_numbers(column, expected + masked)
        self.assertEqual(each(column, "e.textContent")[-1], "−∞")
        ActionChains(browser).send_keys(Keys.ARROW_RIGHT).perform()
        self.check_numbers(column, [100 * w for w in head["weights"][query]] + [0] * len(masked), 0.051)
        self.click("next")
        self.assertFalse(find("#next")[0].is_enabled())
        find(".card:first-child .vector .strip")[1].click()
        self.check_numbers("#numbers li", head["output"][query], 0.000051)

    def test_the_same_head_of_two_sentences_stands_side_by_side(self):
        self.open(self.page)
        self.click("view-attention", "step-4", "token-0-3")
        rows = [sentence["source"]["attention"][0]["heads"][0]["weights"][3] for sentence in self.sentences]
        self.check_numbers(".keys td.now", [100 * weight for weight in sum(rows, [])], 0.051)
        self.assertEqual(len(set(each(".keys", "e.closest('.card').offsetTop"))), 1)

    def test_cosines_are_those_of_the_json(self):
        self.open(self.page)
        self.click("view-context")
        pairs = [
            list(pair["cosines"].values())
            for pair in json.loads((folder / "pair.json").read_text())["repeated"]
        ]
        self.check_numbers(".cosines .bar", min(pairs, key=lambda cosines: cosines[-1]), 0.00051)

    def test_a_unit_shows_its_gates_over_time(self):
        self.open(self.lstm)
        self.click("view-gates")
        Select(find("#gated")[0]).select_by_value("source:1")
        Select(find("#unit")[0]).select_by_value("3")
        values = self.lstm_sentences[0]["source"]["gates"][1]["values"]
        expected = [rows[step][2] for step in range(len(values["h"])) for rows in values.values()]
        self.check_numbers(".card:first-child .gates td", expected, 0.00051)
        self.assertEqual(
            each(".gates tbody th", "e.textContent")[0], "</s>", "this direction reads backwards"
        )
        find(".vector .strip")[0].click()
        self.check_numbers("#numbers li", self.lstm_sentences[0]["context"], 0.000051)

    def test_the_search_grows_step_by_step_to_the_translation(self):
        self.open(self.page)
        self.click("view-search", "restart")
        nodes = self.sentences[0]["search"]["nodes"]
        self.assertEqual(len(find("[id^=node-0]")), 1)
        rivals = [100 * math.exp(rival["log_probability"]) for rival in nodes[0]["rivals"]]
        self.check_numbers("section:first-of-type .rivals .bar", rivals, 0.051)
        self.click("next")
        self.assertEqual(len(find("[id^=node-0]")), 4)
        while find("#next")[0].is_enabled():
            self.click("next")
        written = [step["label"] for step in self.sentences[0]["translation"]["steps"]]
        self.assertEqual(each("[id^=node-0].best bdi", "e.textContent")[1:], written)

    def visit_everything(self):
        """Opens every view, layer and step. Nothing may overflow a phone, become markup, or lack a number."""

        def check():
            self.assertEqual(each("html", "e.scrollWidth"), [PHONE])
            self.assertEqual(find("dd b, bdi *, img"), [])
            self.assertNotRegex(each("main", "e.textContent")[0], "NaN|undefined|Infinity")

        def press(name):
            each("#" + name, "e.click()")
            check()

        for view in each("#views button", "e.id"):
            press(view)
            for place in range(len(find(":is(#side, #gated, #kind) option"))):
                each("#side, #gated, #kind", f"(e.selectedIndex = {place}, e.onchange())")
                check()
                for step in each("#steps button", "e.id"):
                    press(step)

    def test_every_kind_of_model_fits_a_phone(self):
        additive = "{type: rnn, cell: gru, layers: 1, dim: 16, attention: additive}"
        mixers = ("model.decoder.layers=5", "model.decoder.mixer=[ssru, mingru, conv, sru, attention]")
        models = (
            train("additive", f"model.decoder={additive}"),
            train("mixed", "model.encoder=none", "model.decoder.positions=relative", *mixers),
            SAMPLES / "format-2/classifier",
        )
        for model in models:
            tolk("inspect", model, "the dog\truns", "-o", folder / "kind.html")
            self.open(folder / "kind.html", PHONE)
            self.visit_everything()

    def test_text_is_shown_as_typed(self):
        page, _ = self.inspect(
            "nasty", SAMPLES / "format-4/lstm", NASTY, "--target", NASTY, "--against", "<b>"
        )
        self.check_phone_and_dark(page)
        self.assertEqual(each(".source, .target", "e.innerText")[:3], [NASTY, NASTY, "<b>"])
        self.visit_everything()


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


class ServerPage(PageTest):
    MODELS = [SAMPLES / "format-1" / name for name in ("transformer", "lstm")]

    @classmethod
    def setUpClass(cls):
        cls.url = cls.enterClassContext(serving(*cls.MODELS)) + "/"

    def open(self, path, *screen):
        super().open(path, *screen)
        self.opened |= {path + name for name in ("languages", "frontend/settings", "models", "translate")}
        WebDriverWait(browser, 60).until(lambda _: find(".card h2"))
        self.translate("The dog sleeps here.")

    def translate(self, text):
        find("#text")[0].clear()
        find("#text")[0].send_keys(text, Keys.ENTER)
        WebDriverWait(browser, 60).until(lambda _: not find("[aria-busy=true]"))

    def command_line(self, model, text):
        command = [os.environ["TOLK"], "translate", model, "--tokens", "--alignment"]
        return json.loads(subprocess.run(command, input=text, capture_output=True, text=True).stdout)

    def test_the_models_stand_side_by_side_with_their_times_and_alignments(self):
        self.open(self.url)
        self.assertEqual(each(".card h2", "e.innerText"), ["transformer", "lstm"])
        self.assertEqual(each(".translation", "e.innerText"), ["Der Hund schläft hier."] * 2)
        self.assertEqual(len(set(each(".card", "e.offsetTop"))), 1)
        for time in each(".time", "e.innerText"):
            self.assertRegex(time, r"^[\d.]+ ms$")
        drawn = each("svg", "[...e.children].map(l => [l.y1, l.y2].map(y => Math.floor(y.baseVal.value)))")
        expected = [self.command_line(model, "The dog sleeps here.")["alignment"] for model in self.MODELS]
        self.assertEqual(drawn, expected)
        self.assertEqual(find("main mark"), [])

    def test_doubtful_words_are_marked(self):
        self.open(self.url)
        self.translate("bear café the child")
        words = each(".target li", "[parseInt(e.lastChild.innerText), e.querySelector('mark') !== null]")
        self.assertEqual({marked for _, marked in words}, {True, False})
        self.assertTrue(all(percent <= 30 if marked else percent >= 30 for percent, marked in words))
        self.assertEqual(each(".translation mark", "e.innerText"), each(".target mark", "e.innerText"))

    def test_markup_and_right_to_left_text_stay_text(self):
        self.open(self.url)
        for text, direction in ((NASTY, "ltr"), ("שלום עולם </script>", "rtl")):
            self.translate(text)
            self.assertEqual(each("#text", "getComputedStyle(e).direction"), [direction])
            expected = [self.command_line(model, text)["translation"] for model in self.MODELS]
            self.assertEqual(each(".translation", "e.textContent"), expected)
            self.assertTrue(all("</script>" in one and "שלום" in one for one in expected))
            self.assertEqual(find("main script, main img, .translation b"), [])

    def test_it_fits_a_phone_in_light_and_dark(self):
        self.check_phone_and_dark(self.url)


if __name__ == "__main__":
    unittest.main()
