"""The kernels that read raw text, each against a version that works on whole arrays."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from parsuite.base.arrays import following, owners_of, previous
from parsuite.base.characters import code_points
from parsuite.corpus.column import Column
from parsuite.corpus.kernels.atoms import atom_bounds
from parsuite.corpus.text import atoms as module
from parsuite.corpus.text.atoms import atoms_of
from parsuite.corpus.text.character_kinds import ALONE, COMBINING, FLAG, JOINER, KINDS, OUTLINES, SPACE
from parsuite.corpus.text.rules import Tokens, ruled_endings
from parsuite.learn.grades import Grades
from parsuite.learn.grid import _OUTSIDE, _ROOT, REACH, Grid
from parsuite.segment.evidence import _BINS, atom_grid, token_grid
from parsuite.words.spelling import spelling_attributes

DEPTH_CHANGES = {"(": 1, "[": 1, "“": 1, ")": -1, "]": -1, "”": -1}

PARTS = [*"aB1.,.,'-@(“)! \n  字🇩🇪👩\u0301\u200d", "Mr", "Prof", "Hello", "www.x.org", ". The ", "é"]
TEXTS = st.lists(st.sampled_from(PARTS), min_size=1, max_size=40).map("".join).filter(str.strip)


def attributes_of(forms):
    attributes = spelling_attributes(forms)
    return attributes | {"usual": attributes["suffix1"], "verbal": attributes["form"] % 2}


@given(TEXTS)
def test_atoms_and_their_ruled_ends(text):
    codes = code_points(text)
    outline = OUTLINES[codes].astype(np.uint8)
    own = KINDS[outline]
    places = np.arange(len(text))
    kinds = own[np.maximum.accumulate(np.where(own == COMBINING, 0, places))]
    changes = (kinds != previous(kinds)) | (kinds == ALONE)
    changes |= (kinds == FLAG) & ((places - np.maximum.accumulate(places * changes)) % 2 == 0)
    filled = np.pad(own != SPACE, 1)
    opens = filled[1:-1] & (~filled[:-2] | (changes & (own != COMBINING) & (previous(codes) != JOINER)))
    ends = np.flatnonzero(filled[1:-1] & (~filled[2:] | np.append(opens[1:], True))) + 1
    by_pattern = {match.end() for match in module._TOKEN.finditer(outline.tobytes() + b" ")}
    atoms = atoms_of(text)
    assert atoms.starts.tolist() == np.flatnonzero(opens).tolist()
    assert atoms.ends.tolist() == ends.tolist()
    assert atoms.spaced.tolist() == (~filled[ends + 1]).tolist()
    assert atoms.ruled.tolist() == [not filled[end + 1] or end in by_pattern for end in ends.tolist()]


def test_an_overlong_atom_is_cut():
    codes = code_points("abcdefg hi")
    starts, ends = atom_bounds(codes, KINDS[OUTLINES[codes]], 3)
    assert (starts.tolist(), ends.tolist()) == ([0, 3, 6, 8], [3, 6, 7, 10])


@given(TEXTS, st.integers(1, 3))
def test_distinct_spans(text, size):
    atoms = atoms_of(text)
    starts, ends = atoms.starts[: len(atoms.starts) + 1 - size], atoms.ends[size - 1 :]
    starts = starts[: len(ends)]
    column, plain = (
        atoms.column(starts, ends),
        Column.of([span.replace("\n", " ") for span in atoms.strings(starts, ends)]),
    )
    assert (column.values, column.codes.tolist()) == (plain.values, plain.codes.tolist())


@given(TEXTS)
def test_the_context_of_atoms(text):
    atoms = atoms_of(text)
    attributes = attributes_of(atoms.column(atoms.starts, atoms.ends))
    chunks = np.append(0, np.flatnonzero(atoms.spaced) + 1)
    firsts, ends = chunks[owners_of(chunks)], chunks[owners_of(chunks) + 1]
    at = np.arange(1, len(firsts) + 1)
    forms, shapes = (
        np.append(np.uint32(0), np.cumsum(attributes[name], dtype=np.uint32)) for name in ("form", "shape")
    )
    is_letters = attributes["makeup"] == 1
    last_letters = np.maximum.accumulate(np.where(is_letters, at - 1, -1))[ends - 1]
    expected = {
        "place": _BINS.take(at - 1 - firsts, mode="clip"),
        "tail": attributes["usual"][last_letters] * (last_letters >= firsts),
        "before": forms[at] - forms[firsts],
        "after": forms[ends] - forms[at],
        "silhouette": shapes[ends] - shapes[firsts],
        "crowd": _BINS.take(ends - firsts, mode="clip"),
    }
    grid = atom_grid(attributes, atoms)
    assert {name: grid[name].tolist() for name in expected} == {name: row.tolist() for name, row in expected.items()}


@given(TEXTS, st.integers(1, 600), st.sampled_from([1, 30]))
def test_the_context_of_tokens(text, stretch, repeats):
    atoms = atoms_of(text * repeats)
    at = np.arange(len(atoms.starts))
    tokens = Tokens(atoms.column(atoms.starts, atoms.ends), atoms.spaced, np.append(at[::stretch], len(at)), at)
    attributes = attributes_of(tokens.forms)
    runs = np.union1d(tokens.offsets, np.flatnonzero(ruled_endings(tokens)) + 1)
    firsts, lasts = runs[owners_of(runs)], runs[owners_of(runs) + 1] - 1

    def so_far(values):
        totals = np.cumsum(values, dtype=np.int64)
        return totals - (totals - values)[firsts]

    capitals = attributes["cased"] != attributes["form"]
    verbs = so_far(attributes["verbal"])
    lengths = np.diff(tokens.offsets)
    expected = {
        "since": _BINS.take(at - firsts, mode="clip"),
        "until": _BINS.take(following(lasts) - at, mode="clip"),
        "extent": np.repeat(np.log2(lengths).clip(max=8), lengths),
        "opener": attributes["usual"][firsts],
        "depth": np.sign(so_far(np.array([DEPTH_CHANGES.get(form, 0) for form in tokens.forms.tolist()]))),
        "habit": capitals[firsts] + 2 * np.ceil(3 * so_far(capitals)[lasts] / (lasts - firsts + 1)),
        "verbs": np.minimum(verbs, 2) + 3 * np.minimum(verbs[lasts] - verbs, 2),
    }
    grid = token_grid(attributes, tokens)
    for name, row in expected.items():
        assert grid[name].tolist() == row.astype(np.uint32).tolist(), name


@given(st.lists(st.integers(1, 4), max_size=5))
def test_a_grid_leaves_room_around_each_sentence(lengths):
    offsets = np.cumsum([0, *lengths])
    grid = Grid(offsets, {"one": np.arange(offsets[-1], dtype=np.uint32), "two": np.full(offsets[-1], 7, np.uint32)})
    expected = np.full((2, offsets[-1] + (REACH + 1) * len(offsets)), _OUTSIDE)
    expected[:, grid.roots] = _ROOT
    expected[:, grid.places] = grid["two"], grid["one"]
    assert np.array_equal(grid.stack(["two", "one"]), expected)


@given(st.dictionaries(st.integers(0, 30), st.integers(1, 255)))
def test_looking_up_keys(table):
    grades = Grades(np.array(sorted(table), np.uint32), np.array([table[key] for key in sorted(table)], np.uint8))
    assert grades.look_up(np.arange(32, dtype=np.uint32)).tolist() == [0, *(table.get(key, 0) for key in range(1, 32))]
