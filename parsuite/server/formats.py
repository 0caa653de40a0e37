"""The formats of input and output of UDPipe's method `process`."""

import re
from dataclasses import replace
from itertools import pairwise

from parsuite.corpus.column import BLANK
from parsuite.corpus.conll.problems import TreebankError
from parsuite.corpus.documents import starts_paragraph
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.spans import with_token_ranges
from parsuite.corpus.text.surface import written_tokens
from parsuite.corpus.text.tokens import from_tokens
from parsuite.errors import InputError
from parsuite.server.protocol import RAW_INPUTS, Task

_SPACES = re.compile(r"(?:^|\|)Spaces(After|Before)=([^|\t\n]*)")
_ESCAPE = re.compile(r"\\(?:([stnrp\\])|u([0-9A-F]{4}))")
_ESCAPED = {"s": " ", "t": "\t", "n": "\n", "r": "\r", "p": "|", "\\": "\\"}


def read_tokenised(data: str, format: str, reader: Reader) -> Sentences:
    lines = data.replace("\r\n", "\n").replace("\r", "\n")
    if format == "conllu":
        try:
            return reader.read_conllu_text(lines, "data")
        except TreebankError as error:
            raise InputError(f"{error.problems[0]} Fix it. If the data is raw text, add `tokenizer`.") from error
    if format == "horizontal":
        sentences = [[token.replace("\xa0", " ") for token in re.split("[ \t]+", line)] for line in lines.split("\n")]
    else:
        blocks = re.split(r"\n\s*\n", lines)
        sentences = [[line.partition("\t")[0] for line in block.split("\n")] for block in blocks]
    return from_tokens(list(filter(None, ([token for token in tokens if token.strip()] for tokens in sentences))))


def written(sentences: Sentences, task: Task) -> str:
    """Return one request's sentences in the task's format of output."""
    if not sentences:
        return ""
    if task.normalises_spaces and task.input in RAW_INPUTS:
        sentences = _without_recorded_spaces(sentences)
    if task.output == "conllu":
        return (with_token_ranges(sentences) if task.ranges else sentences).as_text()
    if task.output == "plaintext":
        return "".join(_plain_texts(sentences, task.normalises_spaces))
    forms = sentences["form"].tolist()
    words = [forms[start:end] for start, end in pairwise(sentences.offsets.tolist())]
    if task.output == "vertical":
        blocks = ["\n".join(sentence) + "\n\n" for sentence in words]
    else:
        blocks = [" ".join(form.replace(" ", "\xa0") for form in sentence) + "\n" for sentence in words]
    gaps = ["", *("\n" * (task.marks_paragraphs and starts_paragraph(frame)) for frame in sentences.frames[1:])]
    return "".join(gap + block for gap, block in zip(gaps, blocks, strict=True))


def _without_recorded_spaces(sentences: Sentences) -> Sentences:
    def plain(misc: str) -> str:
        return _SPACES.sub("", misc).removeprefix("|") or BLANK

    frames = []
    for frame in sentences.frames:
        parts = (insert.line.rpartition("\t") for insert in frame.inserts)
        lines = (f"{cells}\t{plain(misc)}" for cells, _, misc in parts)
        frames.append(frame._replace(inserts=tuple(one._replace(line=next(lines)) for one in frame.inserts)))
    return replace(sentences, frames=frames).with_cells({"misc": sentences["misc"].map(plain)})


def _plain_texts(sentences: Sentences, normalises: bool) -> list[str]:
    """With normal spaces each sentence has a line. Otherwise the spaces are those that MISC has recorded."""
    texts = []
    misc = sentences["misc"].tolist()
    for frame, first, tokens in zip(
        sentences.frames, sentences.offsets.tolist(), written_tokens(sentences), strict=False
    ):
        own = {first + one.words_before: one.line.rpartition("\t")[2] for one in frame.inserts if "-" in one.id}
        text = ""
        for token in tokens:
            recorded = {} if normalises else dict(_SPACES.findall(own.get(token.first_word, misc[token.first_word])))
            before, after = (recorded.get(side, usual) for side, usual in (("Before", ""), ("After", token.space)))
            text += _ESCAPE.sub(_unescaped, before) + token.form + _ESCAPE.sub(_unescaped, after)
        texts.append(text.rstrip(" ") + "\n" if normalises else text)
    return texts


def _unescaped(escape: re.Match[str]) -> str:
    return _ESCAPED[escape[1]] if escape[1] else chr(int(escape[2], 16))
