"""The spoken text of SRT and WebVTT subtitles. A sentence runs on across cues."""

import re
from itertools import pairwise

from parsuite.corpus.view.html_text import BrokenMarkup, add_html
from parsuite.corpus.view.origins import ViewBuilder, line_starts

_TIMES = re.compile(r"[\d:.,]{3,15} *--> *[\d:.,]{3,15}")
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")
_OTHER_SPEAKER = re.compile(r"\s*(?:<[^<>]{1,200}>|\{\\[^{}]{0,80}\})*(?:[-–—](?![-\d])|>>|&gt;&gt;)")
_CUE_SETTING = re.compile(r"\{\\[^{}]{0,80}\}|<\d[\d:.]{3,15}>")  # such as a position, or the time of one word
_WORD_TIME = re.compile(r"<\d[\d:.]{3,15}>")
_VOICE = re.compile(r"<v[ .]([^<>]{1,200})>")
_TAG = re.compile(r"<[^<>]{1,200}>")


def read_subtitles(view: ViewBuilder) -> None:
    source = view.source
    spans = list(pairwise([*line_starts(source), len(source)]))
    lines = ["", *(source[start:end].strip() for start, end in spans), ""]
    is_times = [bool(_TIMES.match(line)) for line in lines]
    if source.strip() and not any(is_times) and not source.startswith("WEBVTT"):
        raise BrokenMarkup(0, "it has no line of times, such as 00:00:01,000 --> 00:00:03,000")
    is_rolling = bool(_WORD_TIME.search(source))  # such captions show each line again, above the next
    is_note, speaker, before = False, "", ""
    for number, (start, end) in enumerate(spans, 1):
        line = lines[number]
        opens_block = not lines[number - 1]
        is_note = (bool(_NOT_A_CUE.match(line)) if opens_block else is_note) and not is_times[number]
        is_name = is_times[number + 1] and (opens_block or line.isdecimal())
        if not line or is_note or is_name or is_times[number]:
            continue
        if (voice := _VOICE.search(line)) and voice[1] != speaker:
            view.end_block()
            speaker = voice[1]
        if not (is_rolling and line == before):
            _add_line(view, start, end)
        before = _TAG.sub("", line)


def _add_line(view: ViewBuilder, start: int, end: int) -> None:
    if dash := _OTHER_SPEAKER.match(view.source, start, end):
        view.end_block()
        start = dash.end()
    view.words(" ", start, start)
    for setting in _CUE_SETTING.finditer(view.source, start, end):
        add_html(view, start, setting.start())
        start = setting.end()
    add_html(view, start, end)
