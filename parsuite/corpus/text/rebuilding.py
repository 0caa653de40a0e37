"""The raw text that a treebank was made from."""

from itertools import pairwise

from parsuite.corpus.documents import starts_paragraph
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.surface import written_tokens


def text_of(treebank: Sentences) -> str:
    """Return its tokens with their spaces. A blank line stands before each paragraph, document and file."""
    parts = []
    closes = [starts_paragraph(after) or after.file != frame.file for frame, after in pairwise(treebank.frames)]
    for tokens, is_last in zip(written_tokens(treebank), [*closes, True], strict=True):
        parts += [token.form + token.space for token in tokens[:-1]]
        parts += tokens[-1].form, "\n\n" if is_last else tokens[-1].space
    return "".join(parts)


def texts_of(sentences: Sentences) -> list[str]:
    return [
        frame.comment("text") or "".join(token.form + token.space for token in tokens).strip()
        for frame, tokens in zip(sentences.frames, written_tokens(sentences), strict=True)
    ]
