"""Telling the line breaks that end a sentence from those that only wrap a paragraph."""

import re
from itertools import accumulate, pairwise

_ENDS_SENTENCE = re.compile(r"[.!?…。！？؟।][\"'”’»)\] ]*$")
_LIST_ITEM = re.compile(r"\s*([-*•–·+]|[0-9]{1,2}[.)]|[A-Z][\w-]{1,15}:)\s")
_NARROWEST_WRAP, _WIDEST_WRAP = 28, 200
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f\U00020000-\U0003ffff]"
_BETWEEN_UNSPACED = re.compile(rf"\n(?<={_UNSPACED}\n)(?<![。！？]\n)(?={_UNSPACED})")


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


def unwrapped(text: str) -> tuple[str, list[int]]:
    """Take out the breaks that wrap a script without spaces, and return the places in the new text where they were.

    Such text can be wrapped anywhere, so a wrapped line is about as long as the longest of those beside it.
    """
    pieces, start = [], 0
    for found in _BETWEEN_UNSPACED.finditer(text):
        at = found.start()
        *earlier, line = text[max(0, at - 3 * _WIDEST_WRAP) : at].split("\n")
        after = text[at + 1 : at + 2 * _WIDEST_WRAP].partition("\n")[0]
        longest = max(map(len, (*earlier[-1:], after)))
        if max(0.85 * longest, _NARROWEST_WRAP / 2) <= len(line) <= _WIDEST_WRAP:
            pieces.append(text[start:at])
            start = at + 1
    return "".join([*pieces, text[start:]]), list(accumulate(map(len, pieces)))
