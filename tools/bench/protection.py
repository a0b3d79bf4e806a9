"""Measures what --protect and --glossary do to the translation of an English-German gettext catalogue.

Each message becomes one line. The checks share no code with tolk: msgfmt judges the printf directives, a
pattern counts placeholders, tags, URLs and numbers, and sacreBLEU gives chrF against the catalogue's own
translations.
"""

import argparse
import gettext
import random
import re
import resource
import subprocess
import tempfile
from pathlib import Path

from sacrebleu.metrics import CHRF

HERE = Path(__file__).resolve().parent
DIRECTIVE = r"%(?:\d+\$)?[-+#0']*[\d*]*(?:\.[\d*]+)?(?:hh|ll|[hlLjzt])?[a-zA-Z%]"
ITEM = re.compile(rf"{DIRECTIVE}|\{{[^{{}}]*\}}|</?[a-zA-Z][^<>]*>|https?://[^\s<>]*\w")


def read_messages(catalogue: Path) -> list[tuple[str, str]]:
    with catalogue.open("rb") as file:
        entries = vars(gettext.GNUTranslations(file))["_catalog"]
    singular = {key if isinstance(key, str) else key[0]: text for key, text in reversed(entries.items())}
    pairs = [
        (" ".join(key.split("\x04")[-1].split()), " ".join(text.split())) for key, text in singular.items()
    ]
    return sorted(pair for pair in pairs if all(pair))


def translate(sources: list[str], flags: list[str], args: argparse.Namespace) -> tuple[list[str], str, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    command = [str(args.tolk), "translate", str(args.model), "--precision", "int8", *flags]
    command += ["--beam", str(args.beam)]
    done = subprocess.run(
        command, input="\n".join(sources) + "\n", check=True, capture_output=True, text=True
    )
    return (
        done.stdout.splitlines(),
        done.stderr,
        resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before,
    )


def keeps_items(source: str, translation: str) -> bool:
    return sorted(ITEM.findall(source)) == sorted(ITEM.findall(translation))


def keeps_digits(source: str, translation: str) -> bool:
    return all(translation.count(digit) >= source.count(digit) for digit in "0123456789")


def refused_by_msgfmt(sources: list[str], translations: list[str]) -> int:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'

    text = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
    for index, (source, translation) in enumerate(zip(sources, translations, strict=True)):
        if re.search(DIRECTIVE, source):
            text += (
                f'\n#, c-format\nmsgctxt "{index}"\nmsgid {quoted(source)}\nmsgstr {quoted(translation)}\n'
            )
    with tempfile.TemporaryDirectory() as folder:
        command = ["msgfmt", "--check-format", "-o", f"{folder}/out.mo", "-"]
        errors = subprocess.run(command, input=text, capture_output=True, text=True, check=False).stderr
    return len(set(re.findall(r"^<stdin>:(\d+):", errors, re.MULTILINE)))


def count_terms(sources: list[str], translations: list[str], terms: dict[str, str]) -> str:
    pattern = re.compile(r"\b(?:" + "|".join(sorted(terms, key=len, reverse=True)) + r")\b", re.IGNORECASE)
    matched = found = 0
    for source, translation in zip(sources, translations, strict=True):
        for term in {match.lower() for match in pattern.findall(ITEM.sub("…", source))}:
            matched += 1
            found += terms[term].casefold() in translation.casefold()
    return f"{found} of {matched}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("catalogue", type=Path, help="a .mo file")
    parser.add_argument("--sample", type=int, help="use only this many messages")
    parser.add_argument("--beam", type=int, default=4)
    parser.add_argument("--glossary", type=Path, default=HERE / "protection_terms.tsv")
    parser.add_argument("--tolk", type=Path, default=HERE.parents[1] / "build/tolk")
    parser.add_argument("--keep", type=Path, help="a folder for the translations")
    args = parser.parse_args()

    pairs = read_messages(args.catalogue)
    if args.sample:
        pairs = random.Random(1).sample(pairs, args.sample)
    sources, references = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    terms = dict(line.split("\t") for line in args.glossary.read_text().splitlines())
    print(f"{len(sources)} messages, {sum(bool(ITEM.search(source)) for source in sources)} with items")
    print(
        "| Flags | chrF | Items wrong | Digits lost | Refused by msgfmt | Terms | Fallbacks | CPU seconds |"
    )
    print("|---|" + "--:|" * 7)
    for flags in (["--protect", "never"], ["--protect", "auto"], ["--glossary", str(args.glossary)]):
        lines, warnings, seconds = translate(sources, flags, args)
        name = flags[1] if flags[0] == "--protect" else "glossary"
        if args.keep:
            rows = (f"{source}\t{line}\n" for source, line in zip(sources, lines, strict=True))
            (args.keep / f"{name}.tsv").write_text("".join(rows))
            (args.keep / f"{name}.log").write_text(warnings)
        totals = re.findall(r"in all, (\d+) lines (?:had something|hold an untranslated)", warnings)
        cells = [
            name,
            f"{CHRF().corpus_score(lines, [references]).score:.2f}",
            sum(not keeps_items(*pair) for pair in zip(sources, lines, strict=True)),
            sum(not keeps_digits(*pair) for pair in zip(sources, lines, strict=True)),
            refused_by_msgfmt(sources, lines),
            count_terms(sources, lines, terms),
            sum(map(int, totals)) or warnings.count("the search found no"),
            f"{seconds:.1f}",
        ]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main()
