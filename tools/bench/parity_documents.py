"""Checks that translated HTML and Markdown have the structure and the code of their sources.

The judges are html5lib and markdown-it, and not the parsers that tolk uses. A translation may reorder the
links and the emphasis within a block, so those are compared without their order.
"""

import argparse
import difflib
import sys
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

import html5lib
from markdown_it import MarkdownIt

INLINE = {"a", "abbr", "b", "br", "code", "em", "i", "img", "kbd", "s", "span", "strong", "sub", "sup", "u"}
CODE = {"code", "kbd", "pre", "samp", "script", "style", "textarea", "tt", "var"}
TEXT_ATTRIBUTES = {"alt", "aria-description", "aria-label", "placeholder", "title"}
TEXT_METADATA = {"description", "keywords"}
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@dataclass
class Block:
    tag: str
    inlines: list[str] = field(default_factory=list)
    text: str = ""

    def has_words(self) -> bool:
        return any(map(str.isalpha, self.text))

    def structure(self) -> str:
        return " ".join([self.tag, *sorted(self.inlines)])


def described(element: Element, is_code: bool) -> str:
    """The tag with all that must not change."""
    changing = set(TEXT_ATTRIBUTES)
    if element.tag == "html":
        changing.add("lang")
    if element.tag == "meta" and element.get("name") in TEXT_METADATA:
        changing.add("content")
    attributes = {name: "" if name in changing else value for name, value in element.items()}
    return f"<{element.tag} {attributes}>" + (repr("".join(element.itertext())) if is_code else "")


def add_blocks(element: Element, block: Block, path: str, blocks: list[Block]) -> None:
    if not isinstance(element.tag, str):
        block.inlines.append(f"<!--{element.text}-->")
        return
    is_code = element.tag in CODE or element.get("translate") == "no"
    if element.tag in INLINE:
        block.inlines.append(described(element, is_code))
    else:
        path += "/" + element.tag
        block = Block(path + described(element, is_code))
        blocks.append(block)
    block.text += "" if is_code else element.text or ""
    for child in element:
        add_blocks(child, block, path, blocks)
        block.text += "" if is_code else child.tail or ""


def blocks_of(path: Path) -> list[Block]:
    page = path.read_text(encoding="utf-8")
    html = MARKDOWN.render(page) if path.suffix == ".md" else page
    blocks: list[Block] = []
    add_blocks(html5lib.parse(html, namespaceHTMLElements=False), Block(""), "", blocks)
    return blocks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the folder that was given as -i")
    parser.add_argument("translation", type=Path, help="the folder that was given as -o")
    arguments = parser.parse_args()
    pages = sorted(path for path in arguments.source.rglob("*") if path.suffix in {".html", ".md"})
    same = texts = changed = emptied = 0
    for page in pages:
        other = arguments.translation / page.relative_to(arguments.source)
        before, after = blocks_of(page), blocks_of(other)
        structures = [[block.structure() for block in blocks] for blocks in (before, after)]
        if structures[0] != structures[1]:
            print(*difflib.unified_diff(structures[0], structures[1], str(page), str(other), n=0), sep="\n")
            continue
        same += 1
        pairs = [(old, new) for old, new in zip(before, after, strict=True) if old.has_words()]
        texts += len(pairs)
        changed += sum(old.text.split() != new.text.split() for old, new in pairs)
        emptied += sum(not new.has_words() for _, new in pairs)
    print(f"{same} of {len(pages)} pages have the same structure and code.")
    print(f"In those, {changed} of {texts} blocks with words have changed, and {emptied} have lost all.")
    return 0 if 0 < same == len(pages) else 1


if __name__ == "__main__":
    sys.exit(main())
