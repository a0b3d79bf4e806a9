"""Checks the Python package against the command line. tests/python/run builds both."""

import faulthandler
import json
import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import tolk
from tolk import _native, _options

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
MODEL = SAMPLES / "models/format-1/transformer"
RECIPE = SAMPLES / "models/transformer.yaml"
ENGLISH, GERMAN = ((SAMPLES / "models" / name).read_text().splitlines() for name in ("pairs.en", "pairs.de"))
LINES = [*ENGLISH[::5], "", "The %s sleeps. A <b>bear</b> 长江 waits 🐕."]


def command_line(*arguments, lines=()):
    text = "".join(line + "\n" for line in lines)
    done = subprocess.run(
        [os.environ["TOLK"], *map(str, arguments)], input=text, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


class PackageTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.translator = tolk.Translator(MODEL, threads=1)


class Translating(PackageTest):
    def test_lines_and_their_details_are_the_command_lines(self):
        options = ("--threads=1", "--n-best=3", "--tokens", "--alignment", "--format=jsonl")
        expected = map(json.loads, command_line("translate", MODEL, *options, lines=LINES).splitlines())
        results = self.translator.translate(LINES, n_best=3, tokens=True, alignment=True)
        for result, line in zip(results, expected, strict=True):
            self.assertEqual(result.text, line["translation"])
            self.assertAlmostEqual(result.score, line["score"], 3)
            self.assertEqual(
                [one.text for one in result.alternatives],
                [one["translation"] for one in line["alternatives"]],
            )
            self.assertEqual([piece for piece, _ in result.tokens], [one["token"] for one in line["tokens"]])
            self.assertEqual({flag.name for flag in result.flags}, set(line["flags"]))
            self.assertEqual(list(map(list, result.alignment)), line["alignment"])

    def test_each_flag_of_the_command_is_an_option(self):
        flags = {
            word[2:].replace("-", "_")
            for word in command_line("translate", "--help").split()
            if word[:2] == "--"
        }
        options = {*_options.LineOptions.__annotations__, *_options.FileOptions.__annotations__}
        arguments = {"input", "output", "format", "precision", "threads", "help"}
        self.assertEqual(
            {flag for flag in flags if flag.isidentifier()} - arguments, {one.rstrip("_") for one in options}
        )
        for name in options:
            self.assertTrue(
                hasattr(_native.TranslationSettings, name) or hasattr(_native.DocumentSettings, name), name
            )

    def test_samples_are_the_command_lines(self):
        lines = [""] * 1020 + ENGLISH[:1] * 10
        expected = command_line("translate", MODEL, "--sample", "--temperature=2", "--seed=7", lines=lines)
        samples = self.translator.translate(lines, sample=True, temperature=2, seed=7)
        self.assertEqual([one.text for one in samples], expected.splitlines())

    def test_a_glossary_may_be_a_dict_or_a_file(self):
        (self.folder / "terms.tsv").write_text("dog\tKöter\n")
        for glossary in ({"dog": "Köter"}, self.folder / "terms.tsv"):
            self.assertIn("Köter", self.translator.translate("The dog sleeps.", glossary=glossary).text)

    def test_scores_are_the_command_lines(self):
        targets = self.folder / "targets"
        targets.write_text("\n".join(reversed(GERMAN)) + "\n")
        expected = command_line("score", MODEL, "--source", SAMPLES / "models/pairs.en", "--target", targets)
        scores = self.translator.score(ENGLISH, reversed(GERMAN))
        numpy.testing.assert_allclose(
            scores, [float(line.split()[0]) for line in expected.splitlines()], atol=1e-3
        )

    def test_documents_are_the_command_lines(self):
        page = SAMPLES / "documents/guide.md"
        expected = command_line("translate", MODEL, "-i", page)
        self.assertEqual(self.translator.translate_document(page.read_text(), "markdown").text, expected)
        self.assertEqual(
            self.translator.translate_document(page.read_bytes(), "markdown").text, expected.encode()
        )
        with self.assertLogs("tolk"):
            self.translator.translate_file(page, self.folder / "de.md")
        self.assertEqual((self.folder / "de.md").read_text(), expected)

    def test_threads_share_a_translator(self):
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual([one.text for one in pool.map(self.translator.translate, ENGLISH)], GERMAN)

    def test_errors_carry_tolks_messages(self):
        translate = self.translator.translate
        for kind, message, call in [
            (tolk.Error, "nowhere", lambda: tolk.Translator("nowhere")),
            (ValueError, "beam .* not 0", lambda: translate(["a"], beam=0)),
            (tolk.Error, r"\[1\] is not UTF-8", lambda: translate(["a", "\udcff"])),
            (TypeError, "Did you mean beam", lambda: translate(["a"], beams=2)),
            (TypeError, "protect must be bool", lambda: translate(["a"], protect="never")),
            (TypeError, "beam must be int", lambda: translate(["a"], beam="2")),
            (TypeError, r"texts\[1\] must be a string, not nan", lambda: translate(["a", float("nan")])),
            (TypeError, "list of strings", lambda: tolk.evaluate("a dog", ["a dog"])),
            (
                tolk.Error,
                "minuts",
                lambda: tolk.train(RECIPE, self.folder / "run", set={"training.minuts": 1}),
            ),
        ]:
            with self.subTest(message), self.assertRaisesRegex(kind, message):
                call()


class Interrupting(PackageTest):
    def test_ctrl_c_from_another_thread_ends_a_call(self):
        """That thread can send it only if the call has released the GIL."""
        self.addCleanup(
            signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        # These are many minutes of work, and the deadline ends the test if nothing else does.
        faulthandler.dump_traceback_later(120, exit=True)
        self.addCleanup(faulthandler.cancel_dump_traceback_later)
        with self.assertRaises(KeyboardInterrupt):
            self.translator.translate(["The dog waits. A bear runs. " * 50] * 10_000, beam=100)
        self.assertEqual(self.translator.translate(ENGLISH[0]).text, GERMAN[0])

    def test_ctrl_c_in_training_saves_a_checkpoint_to_resume_from(self):
        self.addCleanup(
            signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        arguments = {
            "recipe": RECIPE,
            "out": self.folder / "run",
            "set": {"training.updates": 9},
            "threads": 1,
        }
        with self.assertRaises(KeyboardInterrupt):
            tolk.train(
                **arguments, should_stop=lambda updates: updates == 4 and signal.raise_signal(signal.SIGINT)
            )
        seen = []
        self.assertEqual(tolk.train(**arguments, should_stop=seen.append), tolk.RunResult(True, 9))
        self.assertEqual(seen[0], 4)

    def test_python_may_end_while_a_thread_translates(self):
        script = (
            "import sys, threading, time, tolk; model = tolk.Translator(sys.argv[1], threads=1)\n"
            "def work():\n"
            "    while True: model.translate(['The dog waits.'] * 3)\n"
            "threading.Thread(target=work, daemon=True).start(); time.sleep(0.3)"
        )
        done = subprocess.run([sys.executable, "-c", script, MODEL], capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))


class Models(PackageTest):
    def test_training_gives_the_command_lines_weights_and_every_event(self):
        events = []
        settings = {"training.updates": numpy.int64(5), "data.test": None, "data.languages": ["en", "de"]}
        tolk.train(RECIPE, out=self.folder / "ours", set=settings, threads=1, on_event=events.append)
        command_line("train", RECIPE, "--out", self.folder / "its", "--set=training.updates=5", "--threads=1")
        ours, its = (next((self.folder / run / "model").glob("*.safetensors")) for run in ("ours", "its"))
        self.assertEqual(ours.read_bytes(), its.read_bytes())
        self.assertEqual(
            events, list(map(json.loads, (self.folder / "ours/metrics.jsonl").read_text().splitlines()))
        )

    def test_an_exception_in_a_callback_reaches_the_caller(self):
        with self.assertRaises(ZeroDivisionError):
            tolk.train(RECIPE, self.folder / "run", set={"training.updates": 3}, on_event=lambda event: 1 / 0)

    def test_an_imported_encoder_embeds_as_on_the_command_line(self):
        model = tolk.import_model(SAMPLES / "transformers/bert", self.folder / "bert")
        texts = ["the dog", "", "a cat sleeps"]
        command_line("embed", model, "--pooling=mean", "-o", self.folder / "vectors.npy", lines=texts)
        vectors = tolk.Encoder(model).embed(texts, pooling="mean")
        numpy.testing.assert_allclose(vectors, numpy.load(self.folder / "vectors.npy"), atol=1e-6)

    def test_an_imported_npz_translates_as_marian_did(self):
        sample = SAMPLES / "marian/ssru"
        model = tolk.import_model(
            sample / "model.npz",
            self.folder / "ssru",
            languages=("en", "de"),
            vocabulary=sample / "vocab.spm",
        )
        case = json.loads((sample / "expected.json").read_text())["cases"][0]
        self.assertEqual(
            command_line("translate", model, "--to=de", lines=[case["source"]]), case["text"] + "\n"
        )
        self.assertIn("source: en\n  target: de", (model / "config.yaml").read_text())

    def test_metrics_are_the_command_lines(self):
        outputs = {"baseline": GERMAN[1:] + GERMAN[:1], "system": GERMAN[:3] + GERMAN[4:] + GERMAN[:1]}
        for name, lines in outputs.items():
            (self.folder / name).write_text("\n".join(lines) + "\n")
        files = [self.folder / name for name in outputs]
        expected = command_line(
            "evaluate", "--reference", SAMPLES / "models/pairs.de", *files, "--significance"
        )
        for score in tolk.evaluate(outputs["system"], GERMAN, baseline=outputs["baseline"]).values():
            for part in (f"{score.score:.2f}", f"{score.p_value:.4f}", score.signature):
                self.assertIn(part, expected)


if __name__ == "__main__":
    logging.getLogger("tolk").addHandler(logging.NullHandler())
    unittest.main()
