"""A tree for the terminal: a word a line, in order, indented by its depth."""

from parsuite.base.results import display_width
from parsuite.report.tree_words import Node, Tree

_DEEPEST = 30
_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_STROKES = " ╵╷│─╯╮┤─╰╭├─┴┬┼"  # by the sum of the directions


def as_text(tree: Tree) -> str:
    rows = [
        [str(number), branch + " " + node.form, node.tag, *_attachment(node), _difference(node)]
        for number, (branch, node) in enumerate(
            zip(_branches([node.arc.head for node in tree.nodes]), tree.nodes, strict=True), 1
        )
    ]
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(cell + " " * (width - display_width(cell)) for cell, width in zip(row, widths, strict=True))
        for row in rows
    )
    return "\n".join([tree.title, *map(str.rstrip, lines)]) + "\n"


def _attachment(node: Node) -> tuple[str, str]:
    return ("", "") if node.arc.head < 0 else (str(node.arc.head), node.arc.label)


def _difference(node: Node) -> str:
    if node.unmatched:
        return "✗ gold has other words here"
    arc = node.gold_arc and f"{node.gold_arc.head if node.gold_arc.head >= 0 else '?'} {node.gold_arc.label}"
    return "✗ gold: " + " ".join(filter(None, [node.gold_tag, arc])) if node.is_wrong else ""


def _branches(heads: list[int]) -> list[str]:
    """A word's dependents hang from an upright line, which stands in the column of its depth."""
    depths = [_depth(heads, word) for word in range(len(heads))]
    cells = [[0] * (2 * max(depths) + 1) for _ in heads]
    spans = [[word, word] for word in range(len(heads))]
    for word, head in enumerate(heads):
        if head > 0:
            spans[head - 1] = [min(spans[head - 1][0], word), max(spans[head - 1][1], word)]
        start = 2 * depths[head - 1] if head > 0 else 0
        for column in range(start, len(cells[word]) if head >= 0 else 0):
            cells[word][column] |= _RIGHT | (_LEFT if column > start or not head else 0)
    for word, (top, bottom) in enumerate(spans):
        for row in range(top, bottom):
            cells[row][2 * depths[word]] |= _DOWN
            cells[row + 1][2 * depths[word]] |= _UP
            if row > top and row != word and heads[row] != word + 1:
                cells[row][2 * depths[word]] = _UP | _DOWN  # it passes over a branch without joining it
    return ["".join(_STROKES[cell] for cell in row) for row in cells]


def _depth(heads: list[int], word: int) -> int:
    depth = 0
    while heads[word] > 0 and depth < _DEEPEST:
        word, depth = heads[word] - 1, depth + 1
    return depth
