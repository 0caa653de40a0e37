"""Trees as SVG: arcs above the words and, where those are wrong, the gold ones below."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from parsuite.base.results import display_width
from parsuite.report.tree_words import Arc, Tree

_INK, _GREY, _WRONG, _GOLD = "#1a1a1a", "#666666", "#D55E00", "#0072B2"
_STEP = 24  # between levels of arcs
_MARGIN = 16


def as_svg(trees: Sequence[Tree]) -> str:
    shapes, width, top = [], 0.0, 0.0
    for tree in trees:
        drawn, right, bottom = _draw(tree)
        shapes += [f'<g transform="translate(0 {top:g})">', *drawn, "</g>"]
        width, top = max(width, right), top + bottom
    size = f'width="{width:.0f}" height="{top:.0f}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width:.0f} {top:.0f}" font-family="sans-serif">'
    )
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])


def _draw(tree: Tree) -> tuple[list[str], float, float]:
    """Return the shapes, and the width and height that they take."""
    nodes = tree.nodes
    found = {word: node.arc for word, node in enumerate(nodes) if node.arc.head >= 0}
    gold = {word: node.gold_arc for word, node in enumerate(nodes) if node.gold_arc}
    widths = [
        max(
            9.0 * display_width(node.form),
            *(7.0 * display_width(text) for text in (node.tag, node.gold_tag or "", node.arc.label)),
        )
        + 30
        for node in nodes
    ]
    centres = [_MARGIN + edge - width / 2 for edge, width in zip(accumulate(widths), widths, strict=True)]
    above, below = _levels(found), _levels(gold)
    line = 52 + _STEP * max(above.values(), default=0)
    under = line + (40 if any(node.gold_tag for node in nodes) else 26)
    title = tree.title + (f" ({tree.legend})" if any(n.is_wrong for n in nodes) else "")
    shapes = [_text(_MARGIN, 20, title, 12, _GREY, "start")]
    for x, node in zip(centres, nodes, strict=True):
        shapes.append(_text(x, line, node.form, 15, _WRONG if node.unmatched else _INK))
        shapes.append(_text(x, line + 17, node.tag, 11, _WRONG if node.gold_tag else _GREY))
        shapes += [_text(x, line + 31, node.gold_tag, 11, _GOLD)] if node.gold_tag else []
    labels = []  # drawn last, so that no line runs through them
    for arcs, levels, base, outwards in ((found, above, line - 18, -1), (gold, below, under, 1)):
        for word, arc in arcs.items():
            colour = _GOLD if outwards > 0 else _WRONG if nodes[word].gold_arc else _INK
            start = _anchor(centres, word, arc, levels[word])
            end = centres[word]
            far = base + outwards * _STEP * levels[word]
            shapes += _arrow(start, end, base, far, colour)
            middle, half = (start + end) / 2, 3.2 * display_width(arc.label) + 2
            labels.append(
                f'<rect x="{middle - half:.1f}" y="{far - 7}" width="{2 * half:.1f}" height="13" fill="white"/>'
            )
            labels.append(_text(middle, far + 3, arc.label, 11, colour))
    width = max(sum(widths), 6.5 * display_width(title)) + 2 * _MARGIN
    return shapes + labels, width, under + _STEP * max(below.values(), default=0) + _MARGIN


def _levels(arcs: Mapping[int, Arc]) -> dict[int, int]:
    """Each arc passes just over the shorter ones that it overlaps. An arrow from the root tops those above it."""
    spans = {word: sorted((word, arc.head - 1)) for word, arc in arcs.items() if arc.head > 0}
    heights, levels = [0] * (1 + max([*arcs, *(right for _, right in spans.values())], default=0)), {}
    for word, (left, right) in sorted(spans.items(), key=lambda each: each[1][1] - each[1][0]):
        levels[word] = 1 + max(heights[left:right], default=0)
        heights[left:right] = [levels[word]] * (right - left)
    return levels | {word: 1 + max(heights[max(0, word - 1) : word + 1]) for word in arcs.keys() - spans.keys()}


def _anchor(centres: Sequence[float], word: int, arc: Arc, level: int) -> float:
    """Arcs leave their head side by side, the lowest outermost."""
    if arc.head <= 0:
        return centres[word]
    return centres[arc.head - 1] + (1 if word >= arc.head else -1) * max(4, 16 - 3 * level)


def _arrow(start: float, end: float, base: int, far: int, colour: str) -> Iterator[str]:
    inwards, turn = (6 if far < base else -6), (6 if end > start else -6)
    path = f"M{end:.1f} {far}"
    if start != end:
        path = f"M{start:.1f} {base}V{far + inwards}q0 {-inwards} {turn} {-inwards}"
        path += f"H{end - turn:.1f}q{turn} 0 {turn} {inwards}"
    dashes = ' stroke-dasharray="4 2"' if colour == _WRONG else ""
    yield f'<path d="{path}V{base - inwards}" fill="none" stroke="{colour}"{dashes}/>'
    yield f'<path d="M{end:.1f} {base}l-3 {-inwards}h6z" fill="{colour}"/>'


def _text(x: float, y: float, text: str, size: int, colour: str, anchor: str = "middle") -> str:
    content = html.escape(re.sub("[\ufffe\uffff]", "\ufffd", text))  # XML cannot hold these two
    return f'<text x="{x:.1f}" y="{y}" font-size="{size}" fill="{colour}" text-anchor="{anchor}">{content}</text>'
