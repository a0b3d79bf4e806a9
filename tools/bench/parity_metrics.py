"""Checks `tolk evaluate` against sacreBLEU 2.6 on random, awkward text."""

import argparse
import json
import logging
import random
import string
import subprocess
import sys
import tempfile
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF, TER

PIECES = [
    *["the", "The", "cat", "sat", "on", "a", "mat", "it's", "well-known", "3.50", "1,000", "2020.", "7-"],
    *["&quot;", "&amp;", "&lt;", "&gt;", "amp;", "<skipped>", "<SKIPPED>", "..", ".,", "--"],
    *["ΟΔΟΣ", "οδος", "İ", "ẞ", "ǅ", "e\u0301", "ไทย", "שלום", "👩\u200d🔬", "𠀀"],
    *string.punctuation,
    *"0123456789.,-.,-٣²½Ⅷ€©„“”—…«»¿，。？（中文犬がカ한",
    *"\t\r\v\f\x1c\x1f\x85\xa0\u1680\u180e\u2000\u2003\u200b\u2028\u2029\u202f\u3000\x01",
]
# Code points are drawn from where the ranges of the zh tokeniser begin and end. They stop short of
# U+31EF, which only Unicode 15.1 made a symbol: for intl, the result would depend on ICU's version.
ZH_EDGES = [0x2001, 0x2A6D, 0x2E80, 0x2FDF, 0x2FF0, 0x303F, 0x3100, 0x312F, 0x31A0, 0x31ED, 0x3200, 0x4DB5]
ZH_EDGES += [0x4E00, 0x9FBB, 0xF900, 0xFA2D, 0xFA30, 0xFA6A, 0xFA70, 0xFAD9, 0xFE10, 0xFE1F, 0xFE30, 0xFE4F]
ZH_EDGES += [0xFF01, 0xFFEF]


def random_word(rng: random.Random) -> str:
    if rng.random() < 0.1:
        return "x" + chr(rng.choice(ZH_EDGES) + rng.randint(-1, 1))
    return "".join(rng.choices(PIECES, k=rng.choice([1, 1, 2, 4])))


def random_sentence(rng: random.Random) -> list[str]:
    """Long sentences from few words reach the limits of TER's search."""
    words = [random_word(rng) for _ in range(rng.choice([3, 20, 200]))]
    return rng.choices(words, k=rng.choice([0, 1, 2, 3, 5, 8, 12, 20, 30, 70, 120]))


def variant(rng: random.Random, sentence: list[str]) -> str:
    words = random_sentence(rng) if rng.random() < 0.1 else list(sentence)
    for _ in range(rng.randint(0, 5)):
        start = rng.randint(0, len(words))
        end = start + rng.choice([1, 1, 2, 5, 12, 40])
        phrase = words[start:end]
        del words[start:end]
        place = rng.randint(0, len(words))
        words[place:place] = rng.choice([phrase, phrase, phrase * 2, [], [random_word(rng)]])
    return " ".join(words)


def count_differences(program: Path, folder: Path, rng: random.Random) -> tuple[int, int]:
    """Scores one random corpus in every way. Returns how many scores differ, and how many there are."""
    sentences = [random_sentence(rng) for _ in range(rng.choice([1, 2, 6]))]
    texts = [[variant(rng, sentence) for sentence in sentences] for _ in range(rng.randint(2, 4))]
    files = [folder / f"{index}.txt" for index in range(len(texts))]
    for file, lines in zip(files, texts, strict=True):
        file.write_bytes("".join(line + "\n" for line in lines).encode())
    lowercase = rng.random() < 0.5
    command = [str(program), "evaluate", "--json", str(files[0])]
    command += [f"--reference={file}" for file in files[1:]] + ["--lowercase"] * lowercase

    cases = [
        ("chrf", "13a", CHRF(lowercase=lowercase)),
        ("chrf++", "13a", CHRF(lowercase=lowercase, word_order=2)),
        ("ter", "13a", TER()),
        *[("bleu", name, BLEU(lowercase, tokenize=name)) for name in ["13a", "intl", "zh", "char", "none"]],
    ]
    differences = 0
    for key, tokenizer, metric in cases:
        run = subprocess.run([*command, "-m", key, "--tokenize", tokenizer], capture_output=True, check=True)
        ours = json.loads(run.stdout)[0][key]
        score = metric.corpus_score(texts[0], texts[1:]).score
        if abs(ours["score"] - score) > 1e-9 or ours["signature"] != str(metric.get_signature()):
            print(f"{key}: {ours}, but sacreBLEU gives {score} {metric.get_signature()} for {texts!a}")
            differences += 1
    return differences, len(cases)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build/tolk")
    parser.add_argument("--corpora", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    logging.getLogger("sacrebleu").setLevel(logging.ERROR)

    rng = random.Random(arguments.seed)
    with tempfile.TemporaryDirectory() as folder:
        results = [count_differences(arguments.program, Path(folder), rng) for _ in range(arguments.corpora)]
    differences, scores = map(sum, zip(*results, strict=True))
    print(f"{differences} of {scores} scores differ from sacreBLEU's")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
