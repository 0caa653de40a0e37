"""Tables of effects, each with its variance or standard error."""

import re

from parsuite.base.messages import excerpt
from parsuite.corpus.tables.numbers import Sheet
from parsuite.corpus.tables.rows import folded
from parsuite.errors import InputError
from parsuite.eval.compare.columns import DATASET, SUMMARY, column_named, header_of, holds_names, label_of

_POOLED = re.compile(r"(pooled|combined)( effect| estimate)?|[rf]e model")
_EFFECT = {"effect", "effect size", "estimate", "yi", "error reduction"}
_VARIANCE = {"variance", "var", "vi"}
_STANDARD_ERROR = {"se", "sei", "standard error", "std error", "std. error", "stderr"}


def read_effects(sheet: Sheet) -> tuple[dict[str, tuple[float, float]], list[str]]:
    """Return each dataset's effect and variance, and notes on what was left out."""
    header, rows = header_of(sheet), sheet.rows[1:]
    effect, variance = column_named(sheet, _EFFECT), column_named(sheet, _VARIANCE)
    spread = variance if variance is not None else column_named(sheet, _STANDARD_ERROR)
    if effect is None or spread is None:
        raise InputError(
            f"{sheet.name}:{sheet.rows[0].line}: the columns are {', '.join(map(excerpt, sheet.rows[0].cells))}. "
            "Name them `name`, `effect` and `variance` (or `se`)."
        )
    others = [index for index in range(len(header)) if index not in (effect, spread)]
    labels = [index for index in others if header[index] in DATASET] or [i for i in others if holds_names(rows, i)]
    found: dict[str, tuple[float, float]] = {}
    notes, marked = [], {(row.cells[effect] + row.cells[spread]).count("%") for row in rows}
    for row in rows:
        name, value, width = label_of(row, labels), sheet.number(row, effect), sheet.number(row, spread)
        is_summary = SUMMARY.fullmatch(folded(name)) or _POOLED.fullmatch(folded(name))
        if is_summary or value is None or width is None:
            why = "it sums up the others" if is_summary else "a cell is missing"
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
