import numpy as np
import pytest

from parsuite.learn.features import hash_features, mask_features, score_parts
from parsuite.learn.table import MASKED, new_table
from parsuite.learn.templates import PartKind, _odd_hash, attributes_in, compile_templates
from tests.support import random_table

KIND = PartKind("arc", ("head", "dep"), ("direction",))
TEMPLATES = ("bias", "head.form", "dep.form", "dep-1.upos head+2.form direction")


def test_features_are_the_hashes_that_the_format_defines():
    random, names = np.random.default_rng(0), attributes_in(TEMPLATES)
    table = random_table(random, 18, 7)
    words = random.integers(2**32, size=(2, 20), dtype=np.uint32)
    parts = np.array([[3, 9, 4], [5, 4, 16], [1, -1, 1]], np.int32)

    def value(atom, head, dep, direction):
        form, upos = words.tolist()
        known = {"head.form": form[head], "dep.form": form[dep], "dep-1.upos": upos[dep - 1]}
        return (known | {"head+2.form": form[head + 2], "direction": direction})[atom]

    def feature(template, part):
        atoms = [] if template == "bias" else sorted(template.split())
        total = sum(value(atom, *part) * _odd_hash(atom) for atom in atoms) + 6 - len(atoms)
        return (total * _odd_hash(" ".join(["arc", *atoms])) % 2**32 >> 14) + 7

    features = hash_features(compile_templates(TEMPLATES, KIND, names, table), words, parts)
    assert features.tolist() == [[feature(template, part) for part in parts.T.tolist()] for template in TEMPLATES]
    assert score_parts(table, features) == pytest.approx(table.floats()[features].sum(axis=0), abs=1e-5)


def test_a_mask_depends_on_the_feature_and_the_seed_alone():
    def masked(seed):
        features = np.tile(np.arange(1, 20_001, dtype=np.uint32), (2, 1))
        mask_features(features, seed, 0.25)
        return features == MASKED

    assert np.array_equal(*masked(1))
    assert masked(1).mean() == pytest.approx(0.25, abs=0.01)
    assert (masked(1) & masked(2)).mean() == pytest.approx(0.25**2, abs=0.01)


@pytest.mark.parametrize("template", ["neck.form", "head+4.form", "colour"])
def test_a_template_cannot_reach_outside_its_part(template):
    with pytest.raises(ValueError, match="unknown feature atom"):
        compile_templates([template], KIND, ["form"], new_table(4))


def test_rounding_to_bytes_errs_by_half_a_unit_at_most():
    weights = np.random.default_rng(0).laplace(size=len(new_table(10).weights)).astype(np.float32)
    table = new_table(10).holding(weights)
    assert table.unit == pytest.approx(abs(weights).max() / 127)
    assert table.floats() == pytest.approx(weights, abs=table.unit * 0.501)
    assert not new_table(10).holding(0 * weights).floats().any()
