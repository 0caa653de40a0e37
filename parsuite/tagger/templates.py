"""The features of new taggers. A model carries its own copy, so these may change between releases."""

from parsuite.learn.templates import TemplateSet

# `hmm` is the tag that the hidden Markov model gave.
FIRST_LAYER = TemplateSet(
    core="""
        bias, word.form, word.cased, word.shape, word.makeup word.readings, word.prefix2, word.prefix3, word.suffix1
        word.suffix2, word.suffix3, word.suffix4, word.readings word.initial word-1.initial, word.readings
        word.initial word.readings word.casing, word-2.form, word-1.form, word+1.form, word-1.form word.form
        word.form word+1.form, word+1.readings, word-2.usual word-1.usual, word+1.usual word+2.usual
        word.form word+1.usual, word.form word-1.usual, word.readings word+1.usual, word.readings word-1.usual
    """,
    fine="""
        word.length word.initial, word.makeup, word-1.makeup word.makeup word+1.makeup, word.prefix1, word.prefix4
        word.suffix5, word.suffix2 word.initial, word.usual, word-1.initial word.initial word+1.initial
        word-1.shape word.shape, word.shape word+1.shape, word+2.form, word-1.form word+1.form, word-1.suffix3
        word+1.suffix3, word+1.suffix2 word.suffix2, word-1.suffix2 word.suffix2, word-1.readings, word+2.readings
        word-1.usual word+1.usual, word.form word+2.usual, word.readings word-1.form, word.readings word+1.form
        word.readings word-2.form, word.form word+1.usual word+2.usual
    """,
    classes="""
        word.class1, word.class2, word.class3, word.class4, word-1.class2, word+1.class2, word-1.class4, word+1.class4
        word.class2 word+1.class1, word.class2 word-1.class1, word.surely, word.likelies, word.likely word.readings
        word+1.likely, word-1.likely, word.coarsely, word.coarse_likelies word.initial, word.open1, word.open2
        word.open3, word.open4, word.open5
    """,
    stacked="""
        word.hmm, word.hmm word.hmm_sureness, word.hmm word.readings, word-1.hmm word.hmm, word.hmm word+1.hmm
        word+1.hmm word+2.hmm, word.form word+1.hmm
    """,
)

FEW_FEATURES = FIRST_LAYER._replace(core="bias, word.form, word.shape, word.suffix3, word-1.form, word+1.form", fine="")

# These refine the tag of the layer before, which they see as `coarse`.
LATER_LAYER = TemplateSet(
    core="""
        bias, word.form, word.shape, word.prefix2, word.suffix1, word.suffix2, word.suffix3, word.suffix4, word-2.form
        word-1.form, word+1.form, word-1.coarse word+1.coarse
    """,
    fine="""
        word.readings, word.usual, word.prefix3, word.suffix5, word+2.form, word-1.form word.form
        word.form word+1.form, word-1.suffix2, word+1.suffix2, word-1.usual, word+1.usual, word-2.coarse word-1.coarse
        word+1.coarse word+2.coarse, word.suffix2 word-1.coarse, word.suffix2 word+1.coarse
    """,
    classes="word.class2, word.class4, word.surely",
)
