"""The features of new segmenters. A model carries its own copy, so these may change between releases."""

from parsuite.learn.templates import parse_templates

# Does a token end after this atom? `chunk` is all that stands between two spaces, `before` is the chunk up to
# the atom's end, `after` the rest, and `tail` the usual tag of its last word. `look` is a shape with the spacing.
TOKENS = parse_templates("""
    atom.ruled, atom.form atom.ruled, atom+1.form atom.ruled, atom.form atom+1.form, atom.cased atom+1.look
    atom.look atom+1.look atom.ruled, atom-1.look atom.look atom+1.look, atom.look atom+1.look atom+2.look
    atom-1.look atom.look atom+1.look atom+2.look, atom-2.look atom-1.look atom.look atom+1.look
    atom.look atom+1.look atom+2.look atom+3.look, atom-1.ruled atom.ruled atom+1.ruled atom.look atom+1.look
    atom-1.form atom.form, atom+1.form atom+2.form, atom-1.form atom.form atom+1.form
    atom.form atom+1.form atom+2.form, atom-1.form atom+1.form, atom.form atom+2.form
    atom.form atom+1.look atom+2.initial, atom-1.look atom.form atom+1.look, atom.look atom+1.form atom+2.look
    atom.length atom.initial atom+1.look atom+2.initial, atom-1.length atom.look atom+1.length
    atom.suffix1 atom.length atom+1.look, atom.suffix2 atom+1.look, atom.look atom+1.prefix2
    atom.before, atom.after, atom.before atom.after, atom.before atom+1.form, atom.form atom.after
    atom.silhouette atom.look atom+1.look, atom.crowd atom.look atom+1.look
    atom.usual atom+1.look atom+2.initial, atom-1.usual atom.look atom+1.usual, atom.usual atom+1.look atom+2.usual
    atom.word2 atom.look atom+1.look, atom.word3 atom-1.word3 atom.ruled, atom+1.word2 atom.word1 atom+1.look
    atom+1.word3 atom+1.word4 atom+1.look, atom.word4 atom-1.word4 atom-2.word4
    atom+1.form atom+2.usual, atom+1.form atom.tail, atom+1.form atom.tail atom.place, atom.form atom.tail
    atom+1.form atom+2.form atom+3.form, atom+1.form atom.tail atom.usual, atom+1.form atom.guess
""")

# Where many words are several atoms, as in Chinese and Vietnamese.
COMPOUNDS = parse_templates("""
    atom.form, atom+1.form, atom-1.form, atom+2.form, atom.word2, atom.word3, atom-1.word3, atom.word1, atom+1.word1
    atom-1.word2, atom+1.word2, atom-2.word3, atom+1.word3, atom-3.word4, atom+1.word4
    atom-1.word2 atom.word2, atom.word2 atom+1.word2, atom-1.word2 atom.word2 atom+1.word2
    atom.word1 atom+1.word1 atom.word2, atom-1.word2 atom+1.word1 atom+1.word2, atom-1.word2 atom.word1 atom+1.word2
    atom.form atom+1.word2, atom+1.form atom-1.word2, atom.form atom-1.word2, atom+1.form atom+1.word2
    atom.form atom+1.word1, atom.word1 atom+1.form, atom.usual atom+1.usual, atom.usual atom+1.form
    atom.form atom+1.usual, atom-1.usual atom.usual atom+1.usual, atom.usual atom+1.usual atom+2.usual
    atom-1.word1 atom.word1 atom+1.word1, atom.word1 atom+1.word1 atom+2.word1
    atom.casing atom+1.casing atom.initial atom+1.initial, atom.prefix1 atom+1.prefix1, atom.suffix2 atom+1.suffix2
""")

LIKELY_WORDS = parse_templates("""
    atom.cohesion2, atom-1.cohesion2, atom+1.cohesion2, atom.variety2, atom-1.variety2, atom+1.variety2
    atom.cohesion2 atom.variety2, atom-1.cohesion2 atom.cohesion2, atom.cohesion2 atom+1.cohesion2
    atom-1.variety2 atom.variety2, atom.variety2 atom+1.variety2, atom.cohesion2 atom.word2
    atom.cohesion3 atom.variety3, atom-1.cohesion3 atom-1.variety3, atom-2.variety3, atom+1.variety3
    atom.variety4, atom-1.variety4, atom-2.variety4, atom.variety1 atom+1.variety1, atom.variety1 atom.variety2
    atom+1.variety1 atom.variety2
""")

# Does a sentence end after this token? `since` and `until` count tokens to the nearest ending by rule,
# and `extent` is the paragraph's length.
SENTENCES = parse_templates("""
    token.ruled, token.form token.spaced, token+1.cased, token+1.form, token.form token+1.form
    token.form token+1.initial token.spaced, token.look token+1.look, token.look token+1.cased
    token-1.look token.look token+1.look, token.look token+1.look token+2.look
    token-1.form token.form, token+1.form token+2.form, token-1.form token.form token+1.initial
    token-1.usual token.form token+1.initial, token.form token+1.usual token+1.initial
    token.usual token+1.usual token+1.initial, token.usual token+1.cased token.initial
    token-1.usual token.usual token+1.usual token+1.initial, token.usual token+1.usual token+2.usual token+1.initial
    token+1.cased token+2.usual token+2.initial, token+1.usual token+2.usual token+3.usual token+1.initial
    token-2.usual token-1.usual token.usual token+1.initial, token.suffix1 token.initial token+1.initial token+1.usual
    token-2.initial token-1.initial token.initial token+1.initial token+2.initial token+3.initial
    token.since token.ruled token+1.initial, token.until token.ruled token+1.initial
    token.since token.form, token.until token+1.cased, token.since token.usual token+1.usual token+1.initial
    token.since token.until token.initial token+1.initial, token.opener token.since token.look token+1.initial
    token.depth token.ruled token.look, token.habit token+1.usual token.usual token+1.initial
    token+1.casing token+1.initial token.initial token.ruled, token+1.casing token+1.initial token.usual
    token+1.casing token+1.initial token+2.initial token+1.usual, token.verbs token+1.usual token+1.initial token.ruled
    token.extent token.ruled token+1.initial, token.extent token.look token+1.initial
    token.shape token+1.shape token+2.shape, token.until token.usual token+1.initial
    token.cased token+1.initial, token-1.cased token.cased, token+1.cased token+2.cased, token.cased token+1.cased
    token.usual token+1.form, token.form token+1.usual, token-1.usual token.usual token+1.form
    token.form token+1.usual token+2.usual, token+1.form token+2.usual, token-1.usual token.form
    token.suffix3 token+1.initial, token+1.suffix3 token+1.initial, token+1.prefix4, token.makeup token+1.initial
    token+1.makeup token.look, token+1.usual token+2.form token+1.initial, token-2.form token-1.form token+1.initial
    token+2.cased token+1.initial, token+2.form token+3.form token+1.initial
    token-1.cased token.initial token+1.initial, token-2.cased token.initial token+1.initial
    token.extent token+1.cased, token.extent token.form, token.extent token.usual token+1.usual token+1.initial
    token.extent token.initial token+1.initial token+1.casing, token.extent token.look token+1.look
    token.verbs token.usual token+1.cased, token.verbs token.since token+1.initial token.initial
    token.casing token.initial token+1.casing token+1.initial token+2.initial, token.habit token+1.cased
    token.habit token+1.casing token+1.initial token.initial token.ruled
""")

# The same, without case and punctuation. `since` and `until` count tokens to the nearest verbs, and `verb` is the next.
UNPUNCTUATED = parse_templates("""
    token.form, token+1.form, token-1.form, token+2.form, token.form token+1.form, token+1.form token+2.form
    token-1.form token.form, token+1.form token+2.form token+3.form, token.usual, token+1.usual
    token.usual token+1.usual, token.readings token+1.readings, token.usual token+1.form, token.form token+1.usual
    token+1.usual token+2.usual, token-1.usual token.usual, token+1.form token+2.usual, token+1.usual token+2.form
    token-1.usual token.form, token-1.form token.usual, token-1.usual token.usual token+1.usual
    token.usual token+1.usual token+2.usual, token+1.usual token+2.usual token+3.usual
    token-2.usual token-1.usual token.usual, token-1.usual token.usual token+1.form
    token.usual token+1.form token+2.usual, token+1.form token+2.usual token+3.usual
    token-1.usual token.usual token+1.usual token+2.usual, token.usual token+1.usual token+2.usual token+3.usual
    token.suffix3, token+1.suffix3, token.suffix2 token+1.usual, token.usual token+1.suffix2
    token+1.casing token.casing, token.usual token.guess token+1.usual, token.usual token+1.usual token+1.guess
    token.since token.until, token.until token+1.usual, token.until token+1.form, token.since token.usual
    token.verb token.until, token.verb token+1.usual, token.opening, token.closing, token.opening token.form
    token.closing token+1.usual, token+2.form token+3.form, token.makeup token+1.makeup token.length
""")

# Is this token split so, here? `host` is the word that is left when the affixes `front` and `back` are taken off.
INNER_WORDS = parse_templates("""
    host.front host.back, host.front, host.back, host.front host.back token.form, host.front host.back host.length
    host.usual, token.usual, host.usual token.usual, host.front host.back host.usual, host.front host.back token.usual
    host.front host.back host.usual token.usual, host.back host.readings, host.form, host.length host.usual
    host.front host.prefix1, host.front host.prefix2, host.front host.suffix2, host.front host.prefix1 host.length
    host.front host.prefix1 host.suffix2, host.back host.suffix1, host.back host.suffix2, host.suffix2 host.usual
    host.suffix2, host.prefix2, host.prefix3, host.suffix3, host.front host.back token.shape
    host.front host.back token-1.form, host.front host.back token+1.form, host.front host.back token-1.usual
    host.front host.back token+1.usual, host.front token-1.prefix1, host.front token+1.prefix1
    host.front token-1.suffix1, host.front host.usual token-1.usual, host.front host.back token.form token-1.usual
    host.front host.back token.form token+1.usual, host.front host.back token.form token+1.form
    host.front host.back token.cased, host.front host.back token.form token+2.usual
    host.guess, host.guess host.usual token.usual, host.front host.back host.guess, host.guess token.guess
    host.guess token-1.usual, host.guess host.suffix1, host.suffix1
""")

COUNTED_HOSTS = parse_templates("""
    host.uses, host.uses token.uses, host.front host.back host.uses, host.front host.back token.uses
    host.uses host.length, host.uses host.usual
""")
