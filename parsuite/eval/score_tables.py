"""Tables of scores, in wide or long layout, and tables of effects."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from parsuite.corpus.delimited import Row
from parsuite.corpus.spreadsheet import Sheet, folded, is_missing, is_number
from parsuite.errors import InputError
from parsuite.messages import counted, excerpt

_DATASET = {"dataset", "data set", "data", "domain", "genre", "corpus", "treebank", "language", "task", "problem"}
_DATASET |= {"test set", "study", "name", "label", "id"}
_NUMBERED = {"year", "fold", "split", "month", "week", "day", "date", "no", "no.", "nr", "#", "index", "set", "part"}
_NUMBERED |= {"trial", "experiment", "batch", "section", "chapter"}  # datasets that have numbers for names
_SYSTEM = {"system", "method", "model", "parser", "tagger", "classifier", "learner", "algorithm"}
_SCORE = {"score", "value", "result", "accuracy"}
_SEED = {"seed", "run"}
_SIZE = {"n", "size", "words", "tokens", "sentences", "documents"}
_EFFECT = {"effect", "effect size", "estimate", "yi", "error reduction"}
_VARIANCE = {"variance", "var", "vi"}
_STANDARD_ERROR = {"se", "sei", "standard error", "std error", "std. error", "stderr"}
_SUMMARY = re.compile(
    r"((macro|micro)[ -]?)?(average|avg\.?|mean)|macro|micro|median|total|overall|all"
    r"|sd|std\.?( ?dev\.?)?|stdev|standard deviation|diff\.?|difference|delta|δ|gain|improvement"
)
# The shorter words may be parts of a system's own name, so they count only alone or beside another system's.
_STATISTIC = re.compile(
    r"\b(sd|std\.?( ?(dev|err(or)?))?|stdev|(standard )?deviation|standard error|variance|p[ -]?val(ue)?"
    r"|ci ?\d*( ?(lo|hi|low|high|lower|upper))?|[tz][ -]?(stat|statistic|value)|error reduction|effect size)\b|±"
)
_SHORT_STATISTIC = re.compile(r"\b(p|se|sem|var|df|rank|n)\b")


class ScoreTable(NamedTuple):
    runs: dict[str, dict[str, list[float]]]  # [system][dataset], in the order of the seeds; missing cells are absent
    notes: list[str]

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        return {name: {at: fmean(values) for at, values in each.items()} for name, each in self.runs.items()}


class _Entry(NamedTuple):
    system: str
    dataset: str
    seed: str
    row: Row
    column: int


def read_scores(sheet: Sheet, baseline: str | None, metric: str | None, *, summaries: bool = True) -> ScoreTable:
    """Where the baseline's name stands shows the layout. Without one, the header must.

    With `summaries`, rows and columns named like an average are left out, the baseline aside.
    """
    header, rows = _header(sheet), sheet.rows[1:]
    texts = [index for index in range(len(header)) if _holds_names(rows, index)]
    wanted, seed = folded(baseline) if baseline else None, _seed_column(sheet)
    holders = [index for index in texts if any(folded(row.cells[index]) == wanted for row in rows)]
    if wanted in header and holders:
        raise InputError(f"{sheet.name}: {excerpt(baseline or '')} names both a column and a row. Rename one.")
    systems = None if wanted in header else holders[0] if holders else _column(sheet, _SYSTEM)
    named = [index for index, name in enumerate(header) if name in _DATASET or (index == 0 and not name)]
    named += [index for index, name in enumerate(header) if name in _NUMBERED - {wanted}]
    if not named and not set(texts) - {systems} and header[0] != wanted and _numbers_the_rows(rows, sheet):
        named = [0]
    candidates = sorted({*named, *texts} - {systems, seed}, key=lambda at: (at not in texts, at not in named, at))
    labels = _fewest_labels(rows, candidates, [at for at in (systems, seed) if at is not None])
    if systems is not None and any(at in texts or header[at] for at in labels):
        entries = list(_long(sheet, systems, labels, texts, metric))
    elif systems is not None:
        entries = [each._replace(system=each.dataset, dataset=each.system) for each in _wide(sheet, [systems], texts)]
    else:
        entries = list(_wide(sheet, labels, texts))
    unused = [excerpt(sheet.rows[0].cells[at]) for at in texts if at not in (systems, seed, *labels)]
    notes = [f"Left out the column {name}, which holds no numbers." for name in unused]
    names = dict.fromkeys(name for entry in entries for name in entry[:2] if summaries and folded(name) != wanted)
    sums = [name for name in names if _SUMMARY.fullmatch(folded(name))]
    statistics = _statistics([each.system for each in entries], names)
    notes += [
        f"Left out {excerpt(name)}, which seems to be derived from the rest. If not, rename it."
        for name in dict.fromkeys([*sums, *statistics])
    ]
    kept = [each for each in entries if each.system not in (*sums, *statistics) and each.dataset not in sums]
    return _collect(sheet, kept, notes)


def read_domain_scores(sheet: Sheet, metric: str) -> dict[str, float]:
    """Read one score for each domain: from the column named like the metric, or from the only one."""
    if len(table := read_scores(sheet, None, metric).scores) == 1:
        return next(iter(table.values()))
    named = [scores for name, scores in table.items() if folded(name) == folded(metric)]
    if not named:
        raise InputError(f"{sheet.name} has several sets of scores: {', '.join(table)}. Choose one with --metric.")
    return named[0]


def read_effects(sheet: Sheet) -> tuple[dict[str, tuple[float, float]], list[str]]:
    """Return each dataset's effect and variance, and notes on what was left out."""
    header, rows = _header(sheet), sheet.rows[1:]
    effect, variance = _column(sheet, _EFFECT), _column(sheet, _VARIANCE)
    spread = variance if variance is not None else _column(sheet, _STANDARD_ERROR)
    if effect is None or spread is None:
        raise InputError(
            f"{sheet.name}:{sheet.rows[0].line}: the columns are {', '.join(map(excerpt, sheet.rows[0].cells))}. "
            "Name them `name`, `effect` and `variance` (or `se`)."
        )
    others = [index for index in range(len(header)) if index not in (effect, spread)]
    labels = [index for index in others if header[index] in _DATASET] or [i for i in others if _holds_names(rows, i)]
    found: dict[str, tuple[float, float]] = {}
    notes, marked = [], {(row.cells[effect] + row.cells[spread]).count("%") for row in rows}
    for row in rows:
        name, value, width = _label(row, labels), sheet.number(row, effect), sheet.number(row, spread)
        if _SUMMARY.fullmatch(folded(name)) or value is None or width is None:
            why = "it sums up the others" if _SUMMARY.fullmatch(folded(name)) else "a cell is missing"
            notes.append(f"Left out {excerpt(name)} (line {row.line}): {why}.")
        elif width < 1e-100:
            raise InputError(
                f"{sheet.name}:{row.line}: the {header[spread]} is {row.cells[spread]}, but must be above 0. "
                "Correct it, or leave the row out."
            )
        elif name in found:
            raise InputError(f"{sheet.name}:{row.line}: {excerpt(name)} comes twice. Give each dataset one row.")
        elif 1 in marked and "%" in row.cells[effect] + row.cells[spread]:
            raise InputError(
                f"{sheet.name}:{row.line}: only one of the effect and its {header[spread]} has a % sign, so it is "
                "unclear whether they are in the same unit. Write both without it."
            )
        else:
            found[name] = value, width if variance is not None else width**2
    if not found:
        raise InputError(f"{sheet.name} has no row with both an effect and its variance. Add some.")
    return found, notes


def _header(sheet: Sheet) -> list[str]:
    first = sheet.rows[0]
    if len(sheet.rows) < 2:
        raise InputError(f"{sheet.name} has only one row. It needs a header, and a row for each dataset.")
    numbers = [cell for cell in first.cells if is_number(cell)]
    # Whole numbers can name settings, such as R = 25 and R = 50.
    if len(numbers) >= max(1, len(first.cells) - 1) and any(not cell.isdecimal() for cell in numbers):
        raise InputError(
            f"{sheet.name}:{first.line}: the first row holds numbers. Add a header that names the columns."
        )
    return [folded(re.sub(r"\s*(\(%\)|%)$", "", cell)) for cell in first.cells]


def _column(sheet: Sheet, names: Collection[str]) -> int | None:
    found = [index for index, name in enumerate(_header(sheet)) if name in names or name.removesuffix("s") in names]
    if len(found) > 1:
        both = " and ".join(excerpt(sheet.rows[0].cells[index]) for index in found)
        raise InputError(f"{sheet.name}:{sheet.rows[0].line}: the columns {both} mean the same. Keep one.")
    return found[0] if found else None


def _seed_column(sheet: Sheet) -> int | None:
    """The folds of a dataset are its runs. Where no dataset is named, each fold is one."""
    has_datasets = any(name in _DATASET for name in _header(sheet))
    seed = _column(sheet, _SEED)
    return _column(sheet, {"fold"}) if seed is None and has_datasets else seed


def _numbers_the_rows(rows: Sequence[Row], sheet: Sheet) -> bool:
    """Whole numbers in the first column name the datasets if they count up, or are years. Scores seldom do either."""
    if len(sheet.rows[0].cells) < 3 or not all(row.cells[0].isdecimal() for row in rows):
        return False
    numbers = list(dict.fromkeys(int(row.cells[0]) for row in rows))
    counts_up = numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    others = [sheet.number(row, at) or 0 for row in rows for at in range(1, len(row.cells)) if is_number(row.cells[at])]
    return len(numbers) > 1 and (counts_up or (min(numbers) > 100 >= max(others, default=0)))


def _statistics(columns: Sequence[str], suspects: Collection[str]) -> list[str]:
    """Return those names among the `suspects` that are like `old_std` or `p`. A dataset may well be called `se`."""
    distinct = {name: folded(name) for name in columns}

    def is_statistic(name: str) -> bool:
        rest = _SHORT_STATISTIC.sub("", name).strip(" ().-")
        return bool(_STATISTIC.search(name)) or (rest != name and rest in ("", *distinct.values()))

    return [name for name, plain in distinct.items() if name in suspects and is_statistic(plain)]


def _holds_names(rows: Sequence[Row], column: int) -> bool:
    """A stray word among numbers is a fault, to be reported with its line, and makes no column of names."""
    filled = [row.cells[column] for row in rows if not is_missing(row.cells[column])]
    return 2 * sum(map(is_number, filled)) < len(filled)


def _fewest_labels(rows: Sequence[Row], candidates: list[int], others: list[int]) -> list[int]:
    """A dataset may be named by several columns, such as a source and a target. Remarks are no part of it."""
    for count in range(1, len(candidates)):
        if len({tuple(row.cells[at] for at in candidates[:count] + others) for row in rows}) == len(rows):
            return candidates[:count]
    return candidates


def _label(row: Row, columns: Sequence[int]) -> str:
    return " ".join(filter(None, (row.cells[column] for column in columns))) or f"line {row.line}"


def _wide(sheet: Sheet, labels: Sequence[int], texts: Sequence[int]) -> Iterator[_Entry]:
    seed = _seed_column(sheet)
    for column, name in enumerate(_header(sheet)):
        # A column without a heading numbers the rows.
        if column not in (*labels, *texts, seed) and name and name not in {*_SIZE, *_DATASET, *_NUMBERED}:
            for row in sheet.rows[1:]:
                run = "" if seed is None else row.cells[seed]
                yield _Entry(sheet.rows[0].cells[column], _label(row, labels), run, row, column)


def _long(
    sheet: Sheet, systems: int, labels: Sequence[int], texts: Sequence[int], metric: str | None
) -> Iterator[_Entry]:
    header, seed = _header(sheet), _seed_column(sheet)
    numeric = [
        at for at, name in enumerate(header) if at not in (systems, seed, *labels, *texts) and name not in {*_SIZE, ""}
    ]
    statistics = _statistics([header[at] for at in numeric], set(header) - {folded(metric or "")})
    numeric = [at for at in numeric if header[at] not in statistics]
    chosen = [at for at in numeric if header[at] == folded(metric or "")] or [
        at
        for at in numeric
        if (header[at] in _SCORE and (not metric or len(numeric) == 1)) or (len(numeric) == 1 and not metric)
    ]
    if len(chosen) != 1:
        names = ", ".join(excerpt(sheet.rows[0].cells[at]) for at in numeric) or "none"
        raise InputError(f"{sheet.name}: which column holds the scores? It has {names}. Choose one with --metric.")
    for row in sheet.rows[1:]:
        if not row.cells[systems] or not any(row.cells[at] for at in labels):
            raise InputError(f"{sheet.name}:{row.line}: the system or the dataset is missing. Name both on every row.")
        yield _Entry(row.cells[systems], _label(row, labels), "" if seed is None else row.cells[seed], row, chosen[0])


def _collect(sheet: Sheet, entries: Sequence[_Entry], notes: list[str]) -> ScoreTable:
    spellings: dict[tuple[int, str], str] = {}
    runs: defaultdict[str, defaultdict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    seen = set()
    for entry in entries:
        system, dataset = (spellings.setdefault((role, folded(name)), name) for role, name in enumerate(entry[:2]))
        if (system, dataset, entry.seed) in seen:
            raise InputError(
                f"{sheet.name}:{entry.row.line}: {excerpt(system)} has a second score for {excerpt(dataset)}. "
                "Remove one, or tell the runs apart in a column named `seed`."
            )
        seen.add((system, dataset, entry.seed))
        known = runs[system]
        if (value := sheet.number(entry.row, entry.column)) is not None:
            known[dataset][entry.seed] = value
    if not any(runs.values()):
        raise InputError(f"{sheet.name} holds no scores. It needs a row for each dataset and a column for each system.")
    if (most := max(len(values) for each in runs.values() for values in each.values())) > 1:
        notes.append(f"Scores are means of up to {counted(most, 'seed')}. The tests do not allow for their spread.")
    in_order = {
        name: {at: [values[seed] for seed in sorted(values)] for at, values in each.items()}
        for name, each in runs.items()
    }
    return ScoreTable(in_order, notes)
