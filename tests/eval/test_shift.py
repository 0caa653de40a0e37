from collections import Counter

import numpy as np
import pytest

import parsuite
from parsuite.corpus.column import Column
from parsuite.words.bags import character_bags, token_bags


@pytest.mark.parametrize("over", ["words", "tags", "chars"])
def test_a_text_is_no_distance_from_itself(over):
    found = parsuite.shift("sample:dev", "sample:dev", over=over).overall
    assert [found.kl, found.js, found.renyi, found.unknown_rate, found.between_scatter] == pytest.approx([0] * 5)


def test_a_small_case():
    found = parsuite.shift([["a", "a", "b", "c"]], [["a", "z"]]).overall
    assert found.unknown_rate == 50
    assert found.kl == pytest.approx(0.5 * np.log2(0.5 / (2 / 4.5)) + 0.5 * np.log2(0.5 / (0.5 / 4.5)))
    assert (found.within_scatter, found.between_scatter) == pytest.approx((0, (2 - 2 * 2 / 12**0.5) / 4))


def test_bags_count_ngrams():
    sentences = [["abab", "a", "abab", "a"], ["b", "abab"]]
    tokens, offsets = Column.of([word for each in sentences for word in each]), np.array([0, 4, 6])
    for row, words in enumerate(sentences):
        letters = Counter(f" {word} "[at : at + 4] for word in words for at in range(max(1, len(word) - 1)))
        pairs = Counter(zip([None, *words], words, strict=False))
        for bags, expected in ((character_bags(tokens, offsets, 4), letters), (token_bags(tokens, offsets, 2), pairs)):
            assert sorted(bags[[row]].data) == sorted(expected.values())


def test_measures_are_correlated_with_scores(cli, write, parsed, model_file):
    output = write(parsed.to_conllu())
    found = cli("shift", "sample:train", "sample:test", "--system", output, "--format", "json").json
    kl, scores = ([each[key] for each in found["domains"].values()] for key in ("kl", "score"))
    assert found["correlations"]["kl"]["pearson"]["r"] == pytest.approx(np.corrcoef(kl, scores)[0, 1])
    assert cli("shift", "sample:train", "sample:test", "--model", model_file, "--format", "json").json == found
    table = write(cli("eval", "sample:test", output, "--domains", "--format", "csv").out, "scores.csv")
    again = cli("shift", "sample:train", "sample:test", "--scores", table, "--format", "json").json
    assert again["correlations"] == found["correlations"]


def test_tags_need_a_tagged_target(cli):
    assert "parsuite tag" in cli("shift", "sample:train", "sample:raw", "--over", "tags").err


def test_with_kept_tags_the_model_is_scored_on_its_parses_from_them(cli, model, model_file, gold):
    found = cli("shift", "sample:train", "sample:test", "--model", model_file, "--keep-tags", "--format", "json").json
    kept, predicted = (parsuite.evaluate(gold, model=model, keep_tags=each, domains=True) for each in (True, False))
    assert found["overall"]["score"] == kept.overall.las != predicted.overall.las
    assert found["domains"]["email"]["score"] == kept.domains["email"].las


def test_a_treebank_without_spaces_is_no_distance_from_its_own_text(write):
    sentences = [["我们", "喜欢", "音乐", "。"], ["他们", "学习", "中文", "。"]] * 5
    rows = (
        "".join(f"{at}\t{form}" + "\t_" * 7 + "\tSpaceAfter=No\n" for at, form in enumerate(each, 1))
        for each in sentences
    )
    found = parsuite.shift(write("\n".join(rows)), write("\n\n".join(map("".join, sentences)), "text.txt"))
    assert [found.overall.kl, found.overall.unknown_rate] == pytest.approx([0, 0])
    assert "own pieces" in found.notes[-1]
