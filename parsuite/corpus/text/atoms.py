"""Raw text as atoms: the smallest pieces that a token can be made of.

An atom is a run of letters, a run of digits, or a single other character with its combining marks. In scripts
written without spaces each letter is one. Trained segmenters depend on these rules and on `_TOKEN`.
"""

import re
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Bools, Hashes, Longs
from parsuite.base.characters import code_points
from parsuite.corpus.column import Column
from parsuite.corpus.text.character_kinds import ALONE, KINDS, OUTLINES, UNSPACED

MAX_TOKEN_CHARACTERS = 2_000
TEXT_SEPARATOR = "\n\x1e\n"  # a blank line that nothing looks across, between texts that are segmented together

_TOKEN = re.compile(
    rb"""
      (?:Mrs?|Ms|Dr|Prof|Mme|Sra?|Jr|St|vs) \. (?=\ )
    | [A-Za-z]+ (?=[,.]?\ ) | [,.] (?=\ )                                    # the usual cases, quickly
    | (?:(?:https?|ftp)://|www\.) [!#-;=?-~\x01]* [\w/=#]                    # an address
    | [\w.+-]{1,64} @ \w[\w-]* (?:\.\w[\w-]*)+
    | \w[\w.-]{0,64} \. (?:com|org|net|edu|gov|html?|pdf|docx?|txt|xlsx?|jpg|png) \b
    | (?:[A-Za-z]\.){2,12} (?!\w)                                           # U.S.
    | (?<!\w) [@#] [A-Za-z] [\w\x01]*
    | [:;] [-']? [()DPp] (?!\w) | <3 (?!\w)
    | \d+ (?:[.,:/]\d+)+
    | [A-Za-z0-9] [\w\x01]* (?:['&-] [\w\x01]+)*
    | [.!?]+
    | ([!-~]) \1*
    | \S
    """,
    re.VERBOSE,
)


class Atoms(NamedTuple):
    text: str
    codes: Hashes  # [character]
    outline: Array
    starts: Longs  # [atom]
    ends: Longs
    spaced: Bools  # [atom]: whether white space, or the end of the text, follows
    ruled: Bools  # [atom]: whether the general rules end a token after it

    def strings(self, starts: Longs, ends: Longs) -> list[str]:
        text = self.text
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def column(self, starts: Longs, ends: Longs) -> Column:
        """Return spans, with a space for any line break."""
        from parsuite.corpus.kernels.atoms import distinct_spans

        distinct, numbers = distinct_spans(self.codes, starts, ends)
        return Column(tuple(distinct.tobytes().decode("utf-32-le").split("\n")[:-1]), numbers)

    def text_offsets(self) -> Longs:
        """Return the atoms with which the texts between separators start, and then the number of atoms."""
        cuts = np.searchsorted(self.starts, np.flatnonzero(self.codes == ord(TEXT_SEPARATOR[1])))
        return np.union1d(cuts, [0, len(self.starts)]) if len(cuts) else np.array([0, len(self.starts)])

    def written_as(self, text: str) -> "Atoms":
        """Return the same atoms with the characters of another text, which is as long."""
        return self._replace(text=text, codes=code_points(text))

    def are_symbols(self, characters: Longs) -> Bools:
        outline = self.outline[characters]
        return (KINDS[outline] == ALONE) & (outline != ord(UNSPACED))


def atoms_of(text: str) -> Atoms:
    from parsuite.corpus.kernels.atoms import atom_bounds, crowded_chunks

    codes = code_points(text)
    outline = OUTLINES[codes].astype(np.uint8)
    starts, ends = atom_bounds(codes, KINDS.take(outline), MAX_TOKEN_CHARACTERS)
    spaced = np.ones(len(starts), np.bool_)
    spaced[:-1] = starts[1:] > ends[:-1]
    shown, ended = crowded_chunks(outline, starts, ends, spaced)
    ruled = np.ones(len(starts) + 1, np.bool_)  # -1 picks the last
    ruled[ended] = False
    ruled[ended[[match.end() - 1 for match in _TOKEN.finditer(shown.tobytes())]]] = True
    return Atoms(text, codes, outline, starts, ends, spaced, spaced | ruled[:-1])
