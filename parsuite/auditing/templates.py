"""The features by which each column is judged. None may read, even indirectly, the cell that it judges."""

from parsuite.learn.templates import PartKind, parse_templates

WORD = PartKind("audited word", ("head", "word"), ("direction", "distance"))
ATTACHMENT = PartKind(
    "audited arc", ("head", "word"), ("direction", "distance", "crossings", "twins", "inside", "outside", "marker")
)

_SPELLING_AND_TREE = """
    bias, word.form, word.cased, word.shape, word.suffix1, word.suffix2, word.suffix3, word.suffix4, word.prefix3
    word.initial word-1.initial, word.deprel, word.deprel direction head.upos, word.form word.deprel
    word.suffix2 word.deprel, word.initial word.deprel head.upos, word.form head.upos direction, word.dependents
    word.dependents word.deprel, word.form word.dependents, word.first, word.first word.suffix2, word.inner, word.next
    word-1.key, word+1.key, word-1.upos word+1.upos, word.form word-1.form, word.form word+1.form, word.form word-1.upos
    word.form word+1.upos, word.form head.lemma, word.lemma
"""
_OWN_TAGS = "word.xpos, word.feats, word.xpos word.form, word.xpos word.deprel, word.feats word.deprel"
_REFINING = """
    word.upos, word.upos word.form, word.upos word.suffix2, word.upos word.suffix1, word.upos word.deprel
    word.upos word.initial, word.upos word.inner, word.upos word.dependents, word.upos word.deprel head.feats
    word.upos word.deprel head.xpos, word.upos word-1.feats, word.upos word+1.feats, word.upos word-1.form
    word.form word.previous, word.form word.siblings, word.form word.first
"""

# An annotator's slip may be in UPOS alone, or in all the tags that go with it. So UPOS is judged in two ways.
UPOS = (parse_templates(_SPELLING_AND_TREE), parse_templates(f"{_SPELLING_AND_TREE}, {_OWN_TAGS}"))
XPOS = (parse_templates(f"{_SPELLING_AND_TREE}, {_REFINING}"),)
FEATS = (parse_templates(f"{_SPELLING_AND_TREE}, {_REFINING}, word.xpos, word.xpos word.form"),)

RELATION = (
    parse_templates("""
        bias, direction, word.upos direction, word.form direction, word.lemma word.upos, word.xpos distance
        word.feats word.upos direction, head.upos word.upos direction, head.upos word.upos distance
        head.xpos word.xpos direction, head.upos word.form direction, head.lemma word.upos direction
        head.key word.key direction, head.lemma word.lemma, head.feats word.upos direction
        word.shape head.shape direction
        word.suffix3 head.upos direction, head.deprel word.upos direction, head.deprel head.upos word.upos direction
        word.dependents word.upos, word.dependents word.upos head.upos direction, word.children word.upos direction
        word.first word.upos, word.first word.upos head.upos direction, word.first head.lemma, word.first word.lemma
        word.second word.upos, word.inner word.upos direction, word.next word.upos direction
        word.siblings word.upos direction, word.siblings word.key head.upos direction
        word.previous word.upos direction, word.following word.upos direction
        word.previous word.following word.upos head.upos direction, word.following word.form
        word-1.key word.upos direction, word+1.key word.upos direction, word.before word.opening direction
        word.after word.upos direction, word-1.upos word.upos word+1.upos head.upos, word.form word+1.form
        word.form word-1.form, head.first word.upos direction, head.inner head.xpos word.upos direction
    """),
)

# `twins` counts the head's other dependents with the word's relation. `inside` and `outside` are the relations of the
# word's neighbours among them, towards the head and away from it. `marker` is the first of them, such as a preposition.
HEAD = parse_templates("""
    crossings, crossings word.deprel, crossings distance, word.deprel distance, word.deprel head.upos direction
    word.deprel head.upos distance, word.deprel word.upos head.upos direction, word.deprel word.xpos head.xpos direction
    word.deprel head.deprel direction, word.deprel head.deprel head.upos distance
    word.deprel word.key head.key direction
    word.deprel head.lemma direction, word.deprel word.form head.upos direction, word.key head.deprel distance
    word.lemma head.lemma direction, word.deprel word.first head.lemma, word.deprel word.first head.upos distance
    word.deprel word.first marker direction, word.deprel marker direction, word.deprel word.feats head.feats
    word.deprel twins direction, word.deprel twins head.upos, word.deprel inside direction
    word.deprel outside direction
    word.deprel inside outside direction, word.key inside head.deprel direction, word.key outside head.deprel direction
    word.deprel head-1.key direction, word.deprel head+1.key direction, word.deprel word.shape head.shape direction
    word.deprel word.before head.upos distance, word.deprel word.after head.upos distance
    word.key word+1.deprel head.deprel direction, word.key word-1.deprel head.deprel direction
""")
