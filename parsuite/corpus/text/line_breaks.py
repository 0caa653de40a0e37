"""Telling the line breaks that end a sentence from those that only wrap a paragraph."""

import re
from itertools import pairwise

_ENDS_SENTENCE = re.compile(r"[.!?…。！？؟।][\"'”’»)\] ]*$")
_LIST_ITEM = re.compile(r"\s*([-*•–·+]|[0-9]{1,2}[.)]|[A-Z][\w-]{1,15}:)\s")
_NARROWEST_WRAP, _WIDEST_WRAP = 28, 200
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f\U00020000-\U0003ffff]"
)
_LATIN_WORDS = re.compile("[A-Za-z]{2}")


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


def unwrapped(text: str, column: int) -> tuple[str, list[int]]:
    """Take out the breaks that wrap a script without spaces, and return the places in the new text where they were.

    Such text can be wrapped anywhere, so a wrapped line is about as long as the longest of those beside it.
    The text starts in this `column` of its first line.
    """
    if text.isascii() or not _UNSPACED.search(text):
        return text, []
    lines = text.split("\n")
    widths = [column + len(lines[0]), *map(len, lines[1:])]
    pieces = []
    wraps = []
    length = 0
    for at, (line, after) in enumerate(pairwise(lines)):
        is_full = max(0.85 * max(widths[max(at - 1, 0) : at + 2]), _NARROWEST_WRAP / 2) <= widths[at] <= _WIDEST_WRAP
        is_wrap = is_full and _runs_on_without_spaces(line, after)
        pieces.append(line if is_wrap else line + "\n")
        length += len(pieces[-1])
        wraps += [length] * is_wrap
    return "".join([*pieces, lines[-1]]), wraps


def _runs_on_without_spaces(line: str, after: str) -> bool:
    joint = line[-1:] + after[:1]
    if len(joint.strip()) < 2 or _LATIN_WORDS.match(joint) or _ENDS_SENTENCE.search(line[-12:]):
        return False
    return 2 * len(_UNSPACED.findall(line + after)) > len(line + after)
