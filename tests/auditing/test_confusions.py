import numpy as np
import pytest

import parsuite
from parsuite.auditing.confusions import confusion_rates
from parsuite.auditing.softmax import Verdicts


@pytest.mark.parametrize(
    ("slips", "families", "is_habit"), [(60, [0, 1], True), (8, [0, 1], False), (60, [0, 0], False)]
)
def test_only_a_frequent_slip_into_another_family_is_a_habit(slips, families, is_habit):
    answers = np.repeat(np.array([0, 1], np.int32), 1000)
    is_slip = np.arange(2000) >= 2000 - slips
    rates = confusion_rates(Verdicts(1 - answers, np.where(is_slip, 5.0, -5.0)), answers, np.array(families))
    assert (rates > 0).tolist() == (is_slip & is_habit).tolist()


def test_differences_of_subtype_are_one_row():
    treebank = parsuite.read("sample:train")._sentences
    subtyped = treebank["deprel"].map(lambda label: f"{label}:x" if label in ("det", "case", "amod") else label)
    found = parsuite.audit("sample:train", against=parsuite.Corpus(treebank.with_cells({"deprel": subtyped})))
    (difference,) = found.differences
    assert set(difference.other.split(", ")) == {"det:x", "case:x", "amod:x"}
