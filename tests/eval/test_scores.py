import random
import subprocess
import sys

import pytest

import parsuite
from tests.support import CONLLX, TREEBANK, conllu, official_scores, real_corpus, real_file


def assert_official(gold, system):
    gold, system = parsuite.read(gold), parsuite.read(system)
    ours = parsuite.evaluate(gold, system).overall.to_dict()
    expected = official_scores(gold.to_conllu(), system.to_conllu())
    scored = {name: value for name, value in ours.items() if name in expected and value is not None}
    assert {"upos", "uas", "las", "clas", "words_f1"} <= set(scored)
    assert scored == pytest.approx({name: expected[name] for name in scored}, abs=1e-9)
    return scored


def test_equal_to_udeval_on_the_sample(gold, parsed):
    assert_official(gold, parsed)


def test_equal_to_udeval_on_ewt():
    assert len(assert_official(real_corpus("ewt:test"), real_file("peers/en_ewt-ud-test.udpipe.conllu.gz"))) == 13


def test_equal_to_udeval_on_the_czech_pair():
    folder = real_file("../reference/conllu-cases/eval")
    assert len(assert_official(folder / "cs_pud-gold.conllu", next(folder.glob("*udpipe*")))) == 13


def random_analysis(text, random):
    """Cut a text into sentences, tokens and words at random, and annotate those at random."""
    lines = []
    while text:
        rows, count = [], 0
        while text and (not rows or random.random() < 0.8):
            length = random.choice([1, 2, 2])
            token, text = text[:length], text[length:]
            words = random.choices("abAB", k=random.randint(2, 3)) if random.random() < 0.25 else [token]
            if len(words) > 1:
                rows.append(f"{count + 1}-{count + len(words)}\t{token}" + "\t_" * 8)
            for count, word in enumerate(words, count + 1):  # noqa: B020
                options = (["x", "y"], ["NOUN", "ADP"], ["N", "P"], ["Case=Nom", "Case=Nom|Typo=Yes", "Number=Sing"])
                relation = random.choice(["case", "det", "nmod", "nmod:poss", "punct"]) if count > 1 else "root"
                head = str(random.randint(max(1, count - 2), count - 1) if count > 1 else 0)
                rows.append("\t".join([str(count), word, *map(random.choice, options), head, relation, "_", "_"]))
        lines += [*rows, ""]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", range(15))
def test_equal_to_udeval_when_the_tokens_differ(write, seed):
    chance = random.Random(seed)
    text = "".join(chance.choices("ab", k=600))
    assert len(assert_official(*(write(random_analysis(text, chance), name) for name in ("gold", "system")))) == 13


def test_conventions(write):
    gold = write(conllu("my/PRON/2/nmod:poss cat/NOUN/3/nsubj ran/VERB/0/root ./PUNCT/3/punct"), "gold")
    system = write(conllu("my/DET/2/nmod cat/NOUN/3/nsubj ran/VERB/0/root ./PUNCT/2/punct"), "system")
    scores = parsuite.evaluate(gold, system).overall
    assert (scores.upos, scores.xpos, scores.uas, scores.las, scores.exact_match) == (75, None, 75, 75, 0)
    assert parsuite.evaluate(gold, system, no_punct=True).overall.las == 100
    assert parsuite.evaluate(gold, system, full_labels=True).overall.las == 50


def test_conllx_is_scored_with_full_labels(write):
    gold, system = write(CONLLX.replace("det", "det:a"), "gold"), write(CONLLX.replace("det", "det:b"), "system")
    assert parsuite.evaluate(gold, system, no_punct=True).overall.las == 50


def test_what_gold_lacks_is_not_scored_and_what_the_system_lacks_is_wrong(write):
    full = write(conllu("a/X/0/root b/X/1/dep c/X/1/dep d/X/1/dep"), "full")
    partial = write(conllu("a/X/0/root b c/X/2/dep d"), "partial")
    assert (parsuite.evaluate(partial, full).overall.las, parsuite.evaluate(partial, full).overall.upos) == (50, 100)
    assert (parsuite.evaluate(full, partial).overall.las, parsuite.evaluate(full, partial).overall.upos) == (25, 50)
    assert parsuite.evaluate(full, write(conllu("a/X b/X c/X d/X"))).overall.las is None


def test_domains_add_up_and_average(gold, parsed):
    result = parsuite.evaluate(gold, parsed, domains=True)
    domains = result.domains.values()
    assert result.macro.las == pytest.approx(sum(each.las for each in domains) / 6)
    assert result.overall.las == pytest.approx(sum(each.las * each.words for each in domains) / gold.word_count)
    assert result.domains["news"].las == parsuite.evaluate(gold[:20], parsed[:20]).overall.las


def test_different_text_shows_the_first_difference(write):
    with pytest.raises(parsuite.InputError, match=r"(?s)gold:8: 'bark'.*system:8: 'bite'"):
        parsuite.evaluate(write(TREEBANK, "gold"), write(TREEBANK.replace("4\tbark", "4\tbite"), "system"))


def test_folders_are_paired_by_name(write, tmp_path):
    write(conllu("a/X/0/root"), "gold/news.conllu"), write(conllu("b/X/0/root"), "gold/blog.conllu")
    write(conllu("a/Y/0/root"), "out/news.conll")
    with pytest.raises(parsuite.InputError, match=r"no file for .*blog"):
        parsuite.evaluate(tmp_path / "gold", tmp_path / "out")
    write(conllu("b/X/0/root"), "out/blog.conllu")
    domains = parsuite.evaluate(tmp_path / "gold", tmp_path / "out", domains=True).domains
    assert (domains["news"].upos, domains["blog"].upos) == (0, 100)


def test_scoring_never_loads_numba():
    code = "import parsuite, sys; parsuite.evaluate('sample:test', 'sample:test'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
