"""The features of new parsers. A model carries its own copy, so these may change between releases."""

from parsuite.learn.templates import TemplateSet, parse_templates

PRUNER = TemplateSet(
    core="""
        head.xpos dep.xpos distance, head.key dep.key direction, head.form dep.upos direction
        head.upos dep.form direction, head.upos head+1.upos dep-1.upos dep.upos direction
        head-1.upos head.upos dep.upos dep+1.upos direction, head-1.key head.upos dep.upos direction
        head+1.key head.upos dep.upos direction, head.upos dep-1.key dep.upos direction
        head.upos dep+1.key dep.upos direction, head.upos dep-2.key dep.upos direction
        head.upos dep.upos like_head like_dep direction, head.upos dep.key verbs commas direction
        head.upos dep.key nouns like_head direction
    """,
    fine="""
        head.key distance, dep.key distance, head.form dep.key direction
        head-1.upos head.upos dep-1.upos dep.upos direction, head.upos head+1.upos dep.upos dep+1.upos direction
        head-2.key head.upos dep.upos direction, head.xpos dep.upos verbs conjunctions direction
        head.upos head.doubt dep.upos distance, head.upos dep.upos dep.doubt distance
    """,
    features="head.agreement dep.agreement distance",
    classes="head.class2 dep.class2 direction, head.class3 dep.key direction, head.upos dep.class3 distance",
)

# `guided` says how the guide's tree relates the two words, and `guess` is its label.
ARCS = TemplateSet(
    core="""
        odds, odds dep.upos direction, odds head.upos dep.upos, head.form dep.form direction
        head.form dep.xpos direction, head.xpos dep.form direction, head.xpos dep.xpos distance
        head.key dep.key direction, head-1.upos head.upos dep-1.upos dep.upos direction
        head.upos head+1.upos dep.upos dep+1.upos direction, head.xpos dep.xpos commas conjunctions direction
        head.upos head.doubt dep.upos direction, head.upos dep.upos dep.doubt direction
        head.form dep.first dep.upos direction, head.xpos dep.first dep.xpos direction
        head.upos dep.first dep.upos distance, head.first head.upos dep.first dep.upos direction
        head.upos dep.before dep.opening dep.upos direction, head.upos dep.after dep.closing dep.upos direction
        head.upos dep.upos dep.children direction, head.upos head.children dep.upos direction
    """,
    fine="""
        head.form head.upos direction, head.xpos distance, dep.form dep.upos direction, dep.key distance
        head.form dep.upos distance, head.upos dep.form distance, head.xpos dep.xpos direction
        head.upos dep.upos distance, head.prefix4 dep.prefix4 direction
        head.suffix2 head.upos dep.suffix2 dep.upos direction, head.shape dep.shape distance
        head.suffix3 dep.upos direction, head.upos dep.suffix3 direction
        head.upos head+1.upos dep-1.upos dep.upos distance, head-1.upos head.upos dep.upos dep+1.upos distance
        head-1.key head.xpos dep.xpos direction, head+1.key head.xpos dep.xpos direction
        head.xpos dep-1.key dep.xpos direction, head.xpos dep+1.key dep.xpos direction
        head.upos dep-1.form dep.upos direction, head.upos dep+1.form dep.upos direction
        head-1.form head.upos dep.upos direction, head+1.form head.upos dep.upos direction
        head.upos dep.upos dep+1.upos dep+2.upos direction, head.upos dep.upos dep-1.upos dep-2.upos direction
        head.upos dep.upos head+1.upos head+2.upos direction, head.upos dep.upos head-1.upos head-2.upos direction
        head.upos dep.upos like_head like_dep direction, head.upos dep.key verbs commas direction
        head.xpos dep.xpos verbs direction, head.upos dep.key nouns direction, head.upos dep.first dep.form direction
        head.prefix4 dep.first direction, head.first head.xpos dep.key direction
        head.upos dep.first dep.second dep.upos direction, head.upos head.before dep.key direction
        head.upos head.after dep.key direction, head.xpos dep.xpos dep.inner direction
        head.upos dep.upos dep.last direction, head.upos dep.upos dep.first verbs commas direction
        head.upos head.parent dep.upos dep.first direction
    """,
    features="""
        head.agreement dep.agreement distance, head.feats dep.feats direction, head.feats dep.key direction
        head.key dep.feats direction, head.upos dep.feats distance
    """,
    classes="""
        head.class1 dep.class1 distance, head.class2 dep.class2 direction, head.class4 dep.class4 direction
        head.class3 dep.key direction, head.xpos dep.class3 direction, head.class4 dep.upos distance
        head.upos dep.class4 distance, head.class2 head.upos dep.xpos direction, head.upos dep.class2 dep.upos distance
        head.class3 dep.first direction, head.class2 dep.first dep.class2 direction
        head.upos dep.first dep.class3 direction, head.form dep.class2 direction, head.class2 dep.form direction
        head.upos dep.class2 dep+1.class2 direction, head.upos dep.class2 dep-1.class2 direction
        head.class2 head+1.class2 dep.upos direction, head.class2 head-1.class2 dep.upos direction
        head.likely head.upos dep.likely dep.upos direction
    """,
    stacked="""
        guided, guided odds, guided dep.sureness, guided dep.sureness odds, guided dep.guess direction
        guided head.upos dep.upos direction, guided dep.guess distance, guided dep.guess head.upos odds
        guided head.guess dep.guess direction, guided dep.key direction, guided dep.guess dep.sureness
        head.xpos dep.guess direction
    """,
)

SIBLINGS = TemplateSet(
    core="""
        head.xpos inner.xpos outer.xpos direction, head.upos inner.key outer.key direction
        head.upos inner.upos outer.upos commas direction, head.key inner.upos outer.key direction
    """,
    fine="""
        head.upos inner.upos outer.upos direction, inner.xpos outer.xpos direction gap
        head.form inner.upos outer.upos direction, inner.form outer.upos direction, inner.upos outer.form direction
        head.upos inner.upos inner.first outer.upos outer.first direction
    """,
    classes="head.class3 inner.upos outer.upos direction, head.upos inner.class2 outer.class2 direction",
    stacked="head.upos inner.guess outer.guess direction",
)

GRANDS = TemplateSet(
    core="""
        grand.upos head.upos dep.upos directions, grand.xpos head.xpos dep.key directions
        grand.form head.upos dep.key directions, grand.upos head.form dep.key directions
    """,
    fine="""
        grand.xpos head.xpos dep.xpos directions, grand.upos head.upos dep.key directions
        grand.upos head.key dep.upos directions, grand.upos dep.form directions
        grand.upos head.upos head.first dep.upos dep.first directions
    """,
    classes="grand.class2 head.upos dep.key directions, grand.upos head.class3 dep.key directions",
    stacked="grand.upos head.guess dep.guess directions",
)

CROSSINGS = parse_templates("bias, head.upos dep.upos direction, dep.key direction")

LABELS = TemplateSet(
    core="""
        dep.form direction, dep.xpos distance, head.form dep.upos direction, head.xpos dep.xpos direction
        head.upos dep.upos distance, head.upos dep.form direction, head.key dep.key direction
        dep.shape head.shape direction, dep-1.key dep.upos direction, dep+1.key dep.upos direction
        dep.first dep.upos head.upos direction, dep.inner dep.upos direction, dep.children dep.upos direction
        head.children head.upos dep.upos direction, dep.before dep.opening direction
        head.inner head.xpos dep.upos direction
    """,
    fine="""
        direction, head.form direction, head.form dep.form, dep.suffix3 direction, dep.suffix2 head.upos direction
        dep.prefix4, head.suffix3 dep.upos direction, dep-1.upos dep.upos dep+1.upos head.upos
        head-1.key dep.upos direction, head+1.key dep.upos direction, dep.first head.form, dep.first dep.form
        dep.second dep.upos, dep.next dep.upos direction, dep.last dep.upos direction, dep.after dep.upos direction
        head.first dep.upos direction, head.next dep.upos direction, head.parent head.upos dep.upos direction
        dep.doubt dep.upos direction, head.doubt head.upos dep.upos, head.xpos dep.key direction
    """,
    features="""
        dep.feats direction, head.feats dep.upos direction, head.agreement dep.agreement direction, head.feats dep.xpos
    """,
    classes="""
        dep.class2 direction, dep.class4 direction, dep.class3 head.upos direction, head.class4 dep.upos direction
        head.class2 dep.class2 direction, head.class2 dep.xpos direction, dep.first dep.class3, dep.first head.class3
        head.class1 dep.class1 distance, dep.surely dep.upos direction
    """,
    stacked="dep.advice, dep.advice dep.upos head.upos direction, dep.guess direction, head.guess dep.advice",
)

# The transition-based parser sees the `top`, `second` and `third` words of the stack, the `next` and `later` ones
# of the buffer, and the outermost two dependents on each side of the first two.
LABELLED_STEPS = TemplateSet(
    core="""
        bias, top.form top.upos, top.key, second.form second.upos, second.key, top.xpos second.xpos, top.key second.key
        top.form second.xpos, top.xpos second.form, top.upos second.upos distance, second.upos top.upos next.key
        second.upos top.upos topleft.key, second.form topleft.key, second.upos secondleft.key top.upos
        top.upos topleft_labels second.upos, second.upos secondleft_labels top.upos
        second.upos secondright_labels top.upos topleft_label, top.upos top.doubt second.upos
        top.upos second.upos second.doubt, third.key second.upos top.upos
    """,
    features="top.feats, second.feats, top.agreement second.agreement, top.feats second.feats",
    classes="top.class3, second.class3, top.class2 second.class2",
)

STEPS = TemplateSet(
    core="""
        swapped distance, top.xpos, second.xpos, next.form next.upos, next.key, later.key, top.form second.form
        top.prefix4 second.prefix4, top.suffix3 second.upos, top.upos second.suffix3, top.shape second.shape
        top.form next.form, top.key next.key, top.form next.upos, top.upos next.form, top.upos next.upos next.doubt
        second.xpos top.xpos next.xpos, second.upos top.form next.upos, second.form top.upos next.upos
        top.xpos next.xpos later.xpos, top.upos next.key later.upos, top.upos next.upos later.upos later+1.upos
        second.upos top.upos next.upos later.upos, top.upos next.key later+1.upos later+2.upos
        third.xpos second.xpos top.xpos, third.upos second.upos top.upos next.upos, third.upos second.key top.key
        top.form distance, second.form distance, top.xpos second.key distance
        top-1.upos top.upos second.upos second+1.upos, second-1.upos second.upos top.upos top+1.upos
        second.form top.upos topleft_label, second.upos topleft.key top.form, second.xpos top.xpos topleft_label
        second.upos top.upos topright.key, second.upos secondright.key top.upos, second.xpos secondright_label top.xpos
        second.upos top.upos topleft.key topleftin.key, second.upos top.upos secondleft.key topleft.key
        third.form second.upos topleft.key, third.upos second.upos secondleft_label top.upos topleft.key
        top.upos topright_labels second.upos, top.xpos topleft_labels topright_labels, second.form secondright_labels
        top.form topleft_labels, top.form topright_labels next.upos, top.upos topleft_labels next.key
        second.xpos secondleft_labels secondright_labels, second.upos secondleft_labels top.upos topleft_labels
        top.upos topright_label topright_inlabel next.key, second.upos secondright_label secondright_inlabel top.upos
        second.upos secondrightin.upos secondright.upos top.upos, top.upos topleft_count topright_count second.upos
        second.upos secondleft_count secondright_count top.upos
    """,
    classes="""
        top.class4, second.class4, next.class4, next.class2 later.class2, top.class2 next.class2
        top.class4 second.class4, top.class3 second.key, second.class3 top.key, second.class3 topleft.key
        second.upos topleft.key top.class3, second.class1 top.class1 next.class1, third.class2 second.upos topleft.key
        third.class1 second.class1 top.class1
    """,
)
