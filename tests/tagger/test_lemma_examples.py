import io

import pytest

import parsuite

TREEBANK = """\
1 mellow melodramatic ADJ JJ Typo=Yes 0 root _ _
2 dramatic _ X GW _ 1 goeswith _ _

1 there their DET DT Typo=Yes 2 det _ CorrectForm=their
2 Mexico Mexico PROPN NNP _ 0 root _ _
3 're be AUX VBP _ 2 cop _ _

""".replace(" ", "\t")


@pytest.mark.parametrize("features", [True, False])
def test_only_a_words_own_lemma_is_learnt_as_its_own(features):
    model = parsuite.train(io.StringIO(TREEBANK), parser="none", features=features)
    words = ["mellow ADJ JJ", "there DET DT", "mexico PROPN NNP", "’re AUX VBP", "ʼre AUX VBP"]
    rows = ("{}\t{}\t_\t{}\t{}\tA=b\t_\t_\t_\t_\n".format(at, *each.split()) for at, each in enumerate(words, 1))
    tagged = model.tag(parsuite.read(io.StringIO("".join(rows))), keep=["upos", "xpos", "feats"])
    assert tagged.column("lemma") == ["mellow", "there", "Mexico", "be", "be"]
