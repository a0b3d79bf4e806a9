"""How often a model of recipes/multi30k/multilingual.yaml writes the language that it is asked for."""

import argparse
import gzip
import math
import re
import subprocess
from collections import Counter
from pathlib import Path

LANGUAGES = ("en", "de", "fr", "cs")


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class LanguageIdentifier:
    """Naive Bayes on the words of the training text."""

    def __init__(self, texts: dict[str, str]) -> None:
        self.counts = {language: Counter(words_of(text)) for language, text in texts.items()}
        self.totals = {language: counts.total() for language, counts in self.counts.items()}

    def log_probability(self, line: str, language: str) -> float:
        counts = self.counts[language]
        return sum(math.log((counts[word] + 0.1) / self.totals[language]) for word in words_of(line))

    def lines_in(self, language: str, text: str) -> int:
        lines = text.splitlines()
        return sum(
            max(LANGUAGES, key=lambda one: self.log_probability(line, one)) == language for line in lines
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build/tolk")
    parser.add_argument("--data", type=Path, default=Path("data/multi30k"), help="holds Multi30k's .gz files")
    arguments = parser.parse_args()

    def read(name: str, language: str) -> str:
        return gzip.decompress((arguments.data / f"{name}.{language}.gz").read_bytes()).decode()

    identifier = LanguageIdentifier({language: read("train", language) for language in LANGUAGES})
    sources = read("test_2016_flickr", "en")
    for language in LANGUAGES[1:]:
        command = [arguments.program, "translate", arguments.model, "--to", language]
        output = subprocess.run(
            command, input=sources.encode(), capture_output=True, check=True
        ).stdout.decode()
        print(
            f"{language}: of {len(sources.splitlines())} lines each,"
            f" {identifier.lines_in(language, output)} translations,"
            f" {identifier.lines_in(language, read('test_2016_flickr', language))} references"
            f" and {identifier.lines_in(language, sources)} sources are taken for that language"
        )


if __name__ == "__main__":
    main()
