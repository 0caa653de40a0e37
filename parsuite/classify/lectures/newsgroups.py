"""20 Newsgroups, and its problems across domains: train on two groups, and test on two others of the same two kinds."""

import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from parsuite.base.checks import require_choice, whole_number
from parsuite.classify.documents import Document, Documents
from parsuite.corpus.named import catalogue, newsgroups
from parsuite.errors import UsageError

_PAIRED = (
    *(
        "comp.graphics",
        "comp.os.ms-windows.misc",
        "comp.sys.ibm.pc.hardware",
        "comp.sys.mac.hardware",
        "comp.windows.x",
    ),
    *("rec.autos", "rec.motorcycles", "rec.sport.baseball", "rec.sport.hockey"),
    *("sci.crypt", "sci.electronics", "sci.med", "sci.space"),
    *("talk.politics.guns", "talk.politics.mideast", "talk.politics.misc", "talk.religion.misc"),
)
GROUPS = tuple(sorted((*_PAIRED, "alt.atheism", "misc.forsale", "soc.religion.christian")))

_GIVEAWAYS = re.compile(
    r"(?im)^[>|\s]{0,9}(?:newsgroups|followup-to|xref|path|archive-name):.*$|" + "|".join(map(re.escape, GROUPS))
)


@dataclass(frozen=True)
class Problem:
    """The first groups of `source` and `target` are one class, and the second the other.

    Attributes:
        number: Its place among the lecture's 288, if it is one of them.
    """

    source: tuple[str, str]
    target: tuple[str, str]
    number: int | None = None

    @property
    def name(self) -> str:
        return f"{'+'.join(map(_short, self.source))} → {'+'.join(map(_short, self.target))}"

    def documents(self, side: str, part: str) -> Documents:
        """Return the `train` or `test` messages, split by date, of the `source` or the `target`.

        Args:
            side: `source` or `target`.
            part: `train` or `test`.
        """
        require_choice("side", side, ("source", "target"))
        require_choice("part", part, ("train", "test"))
        kinds = [_kind(each) for each in self.source]
        labels = kinds if kinds[0] != kinds[1] else self.source
        messages = _messages(catalogue.locate(newsgroups.ENTRY))
        return Documents(
            tuple(
                Document(_cleaned(message), label, None, f"{group}/{name}", f"{group}/{name}")
                for group, label in zip(getattr(self, side), labels, strict=True)
                for name, message in sorted(messages[part, group].items())
            )
        )


def problems(sample: int | None = None, *, seed: int = 0) -> list[Problem]:
    """Return all 288 problems in the lecture's order, or a random sample of them.

    Args:
        sample: How many to draw.
        seed: Fixes whatever is random.
    """
    found = [
        ((a, b), (c, d))
        for a, b, c, d in product(_PAIRED, repeat=4)
        if a < c and b < d and _kind(c) == _kind(a) < _kind(b) == _kind(d)
    ]
    if sample is not None and whole_number("The number of problems", sample, 1) > len(found):
        raise UsageError(f"There are {len(found)} problems, not {sample}.")
    chosen = np.random.default_rng(whole_number("seed", seed, 0)).permutation(len(found))[:sample]
    return [Problem(found[number][0], found[number][1], number) for number in sorted(chosen.tolist())]


def problem(groups: int | str | Sequence[str]) -> Problem:
    """Return a problem by its number, or by four groups. A part between dots will do if it fits one group: `hockey`.

    Args:
        groups: Its number, or four names with commas between them or in a list.
    """
    if isinstance(groups, int | np.integer) or (isinstance(groups, str) and groups.isdecimal()):
        if not 0 <= int(groups) < len(every := problems()):
            raise UsageError(f"The problems are numbered from 0 to {len(every) - 1}, so there is no {groups}.")
        return every[int(groups)]
    names = [_group(each.strip().lower()) for each in (groups.split(",") if isinstance(groups, str) else groups)]
    if len(names) != 4 or names[0] == names[1] or names[2] == names[3]:
        raise UsageError("Name two different source groups, and then their two targets: hockey,ibm,baseball,mac.")
    source, target = (names[0], names[1]), (names[2], names[3])
    return next(
        (each for each in problems() if (each.source, each.target) == (source, target)), Problem(source, target)
    )


def _group(name: str) -> str:
    fitting = [each for each in GROUPS if f".{name}." in f".{each}."]
    if len(fitting) != 1:
        require_choice("A newsgroup", name, fitting or GROUPS)
    return fitting[0]


def _kind(group: str) -> str:
    return group.partition(".")[0]


def _short(group: str) -> str:
    return re.sub(r"^\w+\.(os\.|sys\.|sport\.|politics\.(?!misc))?|(\.pc)?\.hardware$|(?<=windows)\.misc", "", group)


@functools.lru_cache(maxsize=1)
def _messages(path: Path) -> dict[tuple[str, str], dict[str, bytes]]:
    """Return the messages by part and group."""
    found: defaultdict[tuple[str, str], dict[str, bytes]] = defaultdict(dict)
    for part, group, name, content in newsgroups.messages(path):
        found[part, group][name] = content
    return found


@functools.lru_cache(maxsize=20_000)
def _cleaned(message: bytes) -> str:
    """Keep the subject and the body. Other headers, and the names of groups, would give the class away."""
    headers, _, body = message.decode("latin-1").partition("\n\n")
    subject = re.search(r"(?m)^Subject: *(.*)", headers)
    return _GIVEAWAYS.sub(" ", f"{subject[1] if subject else ''}\n{body}")
