"""Checks that LibreTranslate's clients get what the command line gives. tests/clients/run installs them.

Both default to public servers, so each must be given the URL.
"""

import os
import subprocess
import tempfile
import unittest
import urllib.error
from pathlib import Path

import requests
from deep_translator import LibreTranslator
from deep_translator.exceptions import AuthorizationException
from libretranslatepy import LibreTranslateAPI
from serving import serving

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
MODEL = SAMPLES / "models/format-1/transformer"
LINES = [
    *(SAMPLES / "models/pairs.en").read_text().splitlines(),
    "The %s sleeps & waits + runs = 100%. A <b>bear</b> waits?",
    "The dog 长江 שלום 🐕 sleeps at https://example.org/a?b=c#d.",
]


def command_line(*arguments, text=None):
    command = [os.environ["TOLK"], "translate", MODEL, "--threads=1", *arguments]
    return subprocess.run(command, input=text, capture_output=True, check=True).stdout


class Clients(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        keys = Path(cls.enterClassContext(tempfile.TemporaryDirectory()), "keys")
        keys.write_text("sesame\n")
        cls.url = cls.enterClassContext(serving(MODEL, "--api-keys", keys))
        cls.expected = command_line(text="\n".join(LINES).encode()).decode().splitlines()

    def test_libretranslatepy(self):
        client = LibreTranslateAPI(self.url, "sesame")
        self.assertEqual([client.translate(line, "en", "de") for line in LINES], self.expected)
        self.assertEqual(client.translate("\n".join(LINES), "auto", "de").splitlines(), self.expected)
        self.assertEqual(client.detect("The dog")[0]["language"], "en")
        self.assertIn({"code": "en", "name": "English", "targets": ["de"]}, client.languages())
        with self.assertRaisesRegex(urllib.error.HTTPError, "403"):
            LibreTranslateAPI(self.url).translate("Thanks.", "en", "de")

    def test_deep_translator(self):
        for source in ("en", "auto"):
            client = LibreTranslator(source, "de", api_key="sesame", custom_url=self.url + "/")
            self.assertEqual(client.translate_batch(LINES), self.expected)
        with self.assertRaises(AuthorizationException):
            LibreTranslator("en", "de", api_key="wrong", custom_url=self.url + "/").translate("Thanks.")

    def test_uploads_come_back_as_from_the_command_line(self):
        for name in (
            "film.srt",
            "talk.vtt",
            "template.pot",
            "version-1.xlf",
            "guide.md",
            "page.html",
            "app.arb",
        ):
            with self.subTest(name):
                path = SAMPLES / "documents" / name
                answer = requests.post(
                    self.url + "/translate_file",
                    data={"source": "en", "target": "de", "api_key": "sesame"},
                    files={"file": (name, path.read_bytes())},
                ).json()
                translated = requests.get(answer["translatedFileUrl"]).content
                self.assertEqual(translated.decode(), command_line("-i", path, "--to=de").decode())


if __name__ == "__main__":
    unittest.main()
