"""The features of new taggers. A model carries its own copy, so these may change between releases."""

from parsuite.learn.templates import parse_templates

FIRST_LAYER = parse_templates("""
    bias, word.form, word.cased, word.shape, word.length word.initial
    word.prefix1, word.prefix2, word.prefix3, word.prefix4
    word.suffix1, word.suffix2, word.suffix3, word.suffix4, word.suffix5
    word.suffix2 word.initial, word.readings word.initial word-1.initial, word.usual, word.readings
    word-1.initial word.initial word+1.initial, word-1.shape word.shape, word.shape word+1.shape
    word.initial word.readings word.casing
    word-2.form, word-1.form, word+1.form, word+2.form
    word-1.form word.form, word.form word+1.form, word-1.form word+1.form
    word-1.suffix3, word+1.suffix3, word+1.suffix2 word.suffix2, word-1.suffix2 word.suffix2
    word-1.readings, word+1.readings, word+2.readings
    word-2.usual word-1.usual, word+1.usual word+2.usual, word-1.usual word+1.usual
    word.form word+1.usual, word.form word-1.usual, word.form word+2.usual
    word.readings word+1.usual, word.readings word-1.usual
    word.readings word-1.form, word.readings word+1.form, word.readings word-2.form
    word.form word+1.usual word+2.usual
""")

# These refine the tag of the layer before, which they see as `coarse`.
LATER_LAYER = parse_templates("""
    bias, word.form, word.shape, word.readings, word.usual, word.prefix2, word.prefix3
    word.suffix1, word.suffix2, word.suffix3, word.suffix4, word.suffix5
    word-2.form, word-1.form, word+1.form, word+2.form, word-1.form word.form, word.form word+1.form
    word-1.suffix2, word+1.suffix2, word-1.usual, word+1.usual
    word-1.coarse word+1.coarse, word-2.coarse word-1.coarse, word+1.coarse word+2.coarse
    word.suffix2 word-1.coarse, word.suffix2 word+1.coarse
""")
