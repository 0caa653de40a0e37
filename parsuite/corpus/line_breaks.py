"""Telling the line breaks that end a sentence from those that only wrap a paragraph."""

import re
from itertools import pairwise

_ENDS_SENTENCE = re.compile(r"[.!?…。！？؟।][\"'”’»)\] ]*$")
_LIST_ITEM = re.compile(r"\s*([-*•–·+]|[0-9]{1,2}[.)]|[A-Z][\w-]{1,15}:)\s")
_NARROWEST_WRAP, _WIDEST_WRAP = 28, 200


def deliberate_breaks(lines: list[str]) -> list[bool]:
    """Judge the break after each line of a paragraph but the last.

    In doubt a break is taken for wrapping, since the segmenter can still end a sentence there.
    """
    lengths = sorted(len(line) for line in lines if " " in line.strip()) or [max(map(len, lines))]
    width = max(lengths[len(lengths) * 9 // 10], _NARROWEST_WRAP / 0.85)  # a few lines may overshoot
    full = [len(line) + 1 + len(after.split(maxsplit=1)[0]) > 0.85 * width for line, after in pairwise(lines)]
    closed = [bool(_ENDS_SENTENCE.search(line[-12:])) for line in lines[:-1]]
    if len(full) >= 4 and not all(full) and (sum(closed) > 0.6 * len(full) or sum(full) < 0.4 * len(full)):
        return [True] * len(full)  # a sentence or a paragraph a line
    items = [bool(_LIST_ITEM.match(line)) for line in lines]
    is_list = sum(items) > 1 and (items[0] or any(map(all, pairwise(items))))
    breaks = []
    for at, (line, after) in enumerate(pairwise(lines)):
        goes_on = not closed[at] and not items[at + 1] and (after.lstrip()[0].islower() or line.endswith(","))
        wrapped = full[at] and width <= _WIDEST_WRAP
        breaks.append(not (wrapped or goes_on) or (is_list and items[at + 1]))
    return breaks
