"""Tokens that their shape gives away: addresses, dates, exponents, marks of emphasis, and pronouns after a hyphen."""

import re
from collections.abc import Iterator

import numpy as np

from parsuite.corpus.text.atoms import MAX_TOKEN_CHARACTERS, Atoms
from parsuite.corpus.text.cues.typography import Token, Typography

_PATH = rb"[!#-;=?-~\x01]*"
# It reads a text's outline, in which any letter of a script with spaces is a Latin one.
_ADDRESS = re.compile(
    rb"""
      (?<![A-Za-z0-9]) (?: (?:https?|ftp):// | www\. | (?:doi:|DOI:)? 10\.\d{4,9}/ ) %s
    | (?<![\w.+-]) (?:[\w.+-]{1,64}@)? \w[\w-]{0,62} (?:\.[\w-]{1,63}){0,6}?
      \. (?: (?:co|ac|com|org|net|gov|edu)\.[a-z]{2} | com|org|net|edu|gov|info|io|eu|uk|de|fr|nl|ru|cn|jp|ch|br|pl )
      (?![\w-]|\.[a-z]) (?:/%s)?
    """
    % (_PATH, _PATH),
    re.VERBOSE,
)
_AFTER_ADDRESS = b".,;:!?'*"
_BRACKETS = {ord(")"): b"(", ord("]"): b"[", ord("}"): b"{"}
_HYPHENATED = re.compile(r"(?<![\w-])[^\W\d_]{1,40}(?:-[^\W\d_]{1,40}){1,6}(?![\w-])")
_ISO_DATE = re.compile(r"-(?<=\b[12][0-9]{3}-)(?<!-.{5})[01][0-9]-[0-3][0-9](?![\w-])")  # from its first hyphen
_EXPONENT = re.compile("[⁺⁻⁰¹²³⁴-⁹][⁰¹²³⁴-⁹]{1,8}")
_EMPHASIS = re.compile(r"([*_](?<![\w*].)[*_]{0,2})(?=[^\W_])(?:[^*_\n]|\n(?!\s*\n)){1,300}(?<=\S)(\1)(?![\w*])")


def addresses(atoms: Atoms) -> Iterator[Token]:
    """Yield those of the web and of e-mail, and DOIs. Only what has a period inside it is searched."""
    chunks = np.append(0, np.flatnonzero(atoms.spaced) + 1)
    periods = np.flatnonzero(~atoms.spaced & (atoms.codes[atoms.starts] == ord(".")))
    dotted = np.unique(chunks.searchsorted(periods, side="right") - 1)
    outline = atoms.outline.tobytes()
    for start, end in zip(
        atoms.starts[chunks[dotted]].tolist(), atoms.ends[chunks[dotted + 1] - 1].tolist(), strict=True
    ):
        for address in _ADDRESS.finditer(outline, start, end):
            written = atoms.text[address.start() : address.end()]
            if len(written) <= MAX_TOKEN_CHARACTERS and (written.isascii() or "/" in written):
                yield Token(address.start(), address.start() + _length_within_sentence(address[0]))


def _length_within_sentence(address: bytes) -> int:
    """Leave out the punctuation that follows an address, and any bracket that it has not opened."""
    while address[-1] in _AFTER_ADDRESS or (
        address[-1] in _BRACKETS and address.count(address[-1:]) > address.count(_BRACKETS[address[-1]])
    ):
        address = address[:-1]
    return len(address)


def dates(text: str) -> Iterator[Token]:
    return (Token(date.start() - len("2024"), date.end()) for date in _ISO_DATE.finditer(text))


def exponents(text: str) -> Iterator[Token]:
    """Yield the raised digits of `10¹²` as one token."""
    return (Token(*exponent.span()) for exponent in _EXPONENT.finditer(text))


def emphasis(text: str) -> Iterator[Token]:
    """Yield both marks of `_this_` and of `**this**`."""
    for marked in _EMPHASIS.finditer(text):
        yield Token(*marked.span(1))
        yield Token(*marked.span(2))


def clitics(text: str, typography: Typography) -> Iterator[Token]:
    """Yield the pronouns that end a hyphenated word, from the last to the first."""
    for word in _HYPHENATED.finditer(text) if typography.clitics.keys else ():
        rest = word[0]
        while rest.lower() not in typography.compounds:
            hyphens = (at for at, sign in enumerate(rest) if sign == "-")
            start = next((at for at in hyphens if rest[at:].lower() in typography.clitics), None)
            if start is None:
                break
            yield Token(word.start() + start, word.start() + len(rest))
            rest = rest[:start]
