"""Parse one text as plain text, as HTML, as Markdown and as the pages of a PDF, and compare scores and speeds.

python benchmarks/documents.py MODEL [CORPUS]
"""

import argparse
import html
import random
import re

from raw_text import paragraphs
from timing import best_times, use_one_core

import parsuite

WIDTH, PAGE_LINES = 72, 40


def marked_up(text: str, escape: object, styles: list[str], chance: random.Random) -> str:
    """Give a tenth of the plain words one of the styles."""
    return " ".join(
        chance.choice(styles).format(word) if word.isalpha() and chance.random() < 0.1 else escape(word)
        for word in text.split()
    )


def as_html(texts: list[str], chance: random.Random) -> str:
    styles = ["<b>{}</b>", '<a href="https://example.org/page">{}</a>', '<span class="term">{}</span>']
    body = "\n".join(f"<p>{marked_up(text, html.escape, styles, chance)}</p>" for text in texts)
    return f"<html><head><style>p {{}}</style></head><body><nav><a href='/'>Home</a></nav>\n{body}</body></html>"


def as_markdown(texts: list[str], chance: random.Random) -> str:
    def escape(word: str) -> str:
        return re.sub(r"[\\`*_\[\]<>&#|~!]|^[-+=]|(?<=\d)[.)]$", r"\\\g<0>", word)

    return "\n\n".join(marked_up(text, escape, ["**{}**", "[{}](https://example.org/page)"], chance) for text in texts)


def as_pages(texts: list[str]) -> str:
    """A word is broken where it has room for three letters, and each page ends with its number."""
    lines = []
    for text in texts:
        line = ""
        for word in text.split():
            room = WIDTH - len(line) - 2
            if line and len(word) > room + 1:
                is_broken = word.isalpha() and word[1:].islower() and 3 <= room <= len(word) - 3
                lines.append(f"{line} {word[:room]}-" if is_broken else line)
                line, word = "", word[room:] if is_broken else word
            line = f"{line} {word}".lstrip()
        lines += [line, ""]
    pages = []
    while lines:
        size = PAGE_LINES
        while "" in lines[size - 1 : size + 1]:  # a paragraph's end would not show at that of a page
            size += 1
        pages.append("\n".join(lines[:size]) + f"\n\n{len(pages) + 1}\n\f")
        lines = lines[size:]
    return "".join(pages).replace("fi", "ﬁ").replace("fl", "ﬂ")


def score(gold: parsuite.Corpus, parsed: parsuite.Corpus) -> float:
    """Return the F1 of labelled arcs. Words are matched by their letters' places, as a hyphen may be lost or kept."""

    def arcs(corpus: parsuite.Corpus) -> set[tuple[object, ...]]:
        found, at = set(), 0
        for sentence in corpus:
            places = []
            for word in sentence:
                size = len(re.sub(r"[-\s\xad\u200b]", "", html.unescape(word.form)))
                places.append((at, size))
                at += size
            found |= {
                (place, word.head and places[word.head - 1], word.deprel.partition(":")[0])
                for place, word in zip(places, sentence, strict=True)
            }
        return found

    expected, found = arcs(gold), arcs(parsed)
    return 200 * len(expected & found) / (len(expected) + len(found))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model")
    options.add_argument("corpus", nargs="?", default="ewt:test")
    arguments = options.parse_args()
    use_one_core()
    gold, model, chance = parsuite.read(arguments.corpus), parsuite.load(arguments.model), random.Random(0)
    texts = [" ".join(sentences) for sentences in paragraphs(gold, ("# newpar", "# newdoc"))]
    plain = "\n\n".join(texts)
    sources = {
        "as it stands": (plain, "text"),
        "plain text": (plain, "auto"),
        "HTML": (as_html(texts, chance), "html"),
        "Markdown": (as_markdown(texts, chance), "markdown"),
        "pages": (as_pages(texts), "auto"),
    }
    runs = {
        name: lambda source=source, format=format: model.parse_text(source, input_format=format, jobs=1)
        for name, (source, format) in sources.items()
    }
    seconds = best_times(runs)
    for name, run in runs.items():
        print(
            f"{name}: LAS {score(gold, run()):.2f}, {seconds['as it stands'] / seconds[name]:.0%} of the first's speed"
        )


if __name__ == "__main__":
    main()
