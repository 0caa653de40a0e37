"""The features of new segmenters. A model carries its own copy, so these may change between releases."""

from parsuite.learn.templates import parse_templates

# Does a token end after this atom? `chunk` is all that stands between two spaces, `before` is the chunk up to
# the atom's end, and `after` the rest. `look` is a shape with the spacing.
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

# Is this token, which can be several words, several words here?
MULTIWORDS = parse_templates("""
    token.form, token.cased, token.suffix2, token.form token-1.form, token.form token+1.form
    token.form token-1.usual, token.form token+1.usual, token.form token+2.usual, token.form token+1.suffix1
    token.form token+1.initial, token.usual token+1.usual, token.usual token-1.usual
""")
