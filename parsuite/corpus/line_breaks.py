"""Telling the line breaks that end a sentence from those that only wrap a paragraph."""

import re
from itertools import pairwise

_ENDS_SENTENCE = re.compile(r"[.!?…。！？؟।][\"'”’»)\] ]*$")
_WIDEST_WRAP = 200


def deliberate_breaks(lines: list[str]) -> list[bool]:
    """Judge the break after each line of a paragraph but the last.

    In doubt a break is taken for wrapping, since the segmenter can still end a sentence there.
    """
    lengths = sorted(len(line) for line in lines if " " in line.strip()) or [max(map(len, lines))]
    width = lengths[len(lengths) * 9 // 10]  # a few lines may overshoot
    full = [len(line) + 1 + len(after.split(maxsplit=1)[0]) > 0.85 * width for line, after in pairwise(lines)]
    closed = [bool(_ENDS_SENTENCE.search(line[-12:])) for line in lines[:-1]]
    if len(full) >= 4 and not all(full) and (sum(closed) > 0.6 * len(full) or sum(full) < 0.4 * len(full)):
        return [True] * len(full)  # a sentence or a paragraph a line
    return [
        (not is_full or width > _WIDEST_WRAP) and (is_closed or not (after.lstrip()[0].islower() or line.endswith(",")))
        for is_full, is_closed, (line, after) in zip(full, closed, pairwise(lines), strict=True)
    ]
