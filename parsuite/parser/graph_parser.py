"""The graph-based parsers: `mst1` scores arcs alone, `mst2` also siblings and grandparents."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from parsuite.arrays import Bools, Floats, Ints
from parsuite.learn.features import Table, new_table, table_bits, table_of
from parsuite.learn.grid import Grid
from parsuite.learn.online import Learner, Steps
from parsuite.learn.stored import State, restore_strings, restore_weights, store_weights
from parsuite.learn.templates import attributes_in, compile_templates
from parsuite.learn.training import Regime, fit, fit_with_understudy
from parsuite.parser import search, templates
from parsuite.parser.family import family_attributes
from parsuite.parser.parts import ARC, GRAND, SIBLING, Text
from parsuite.parser.pruning import Candidates
from parsuite.parser.search import Design
from parsuite.parser.view import View

STACKED = ("stacked", "stacked-mst1")

_SEARCHES = {"spanning": search.SPANNING, "projective": search.PROJECTIVE, "rearranged": search.REARRANGED}
_KINDS = {"arcs": ARC, "siblings": SIBLING, "grands": GRAND, "crossings": ARC._replace(name="crossing")}


@dataclass(frozen=True, eq=False)
class GraphParser:
    templates: Mapping[str, tuple[str, ...]]
    search: str
    table: Table

    @classmethod
    def untrained(cls, view: View, kind: str, *, projective: bool, words: int) -> "GraphParser":
        table = new_table(table_bits(words, 32))
        stacked = kind in STACKED
        arcs = view.choose(templates.ARCS, features=templates.ARC_FEATURES, classes=templates.ARC_CLASSES)
        chosen = dict.fromkeys(_KINDS, ()) | {"arcs": arcs + templates.ARC_ADVICE * stacked}
        if kind.endswith("mst1"):
            return cls(chosen, "spanning", table)
        siblings = view.choose(templates.SIBLINGS, classes=templates.SIBLING_CLASSES)
        grands = view.choose(templates.GRANDS, classes=templates.GRAND_CLASSES)
        chosen["siblings"] = siblings + templates.SIBLING_ADVICE * stacked
        chosen["grands"] = grands + templates.GRAND_ADVICE * stacked
        if projective:
            return cls(chosen, "projective", table)
        return cls(chosen | {"crossings": templates.CROSSINGS}, "rearranged", table)

    def trained(
        self,
        view: View,
        grid: Grid,
        candidates: Candidates,
        heads: Ints,
        weights: Floats,
        held_out: Bools,
        regime: Regime,
        *,
        jobs: int | None,
    ) -> tuple["GraphParser", "GraphParser"]:
        """Return the trained parser, and its understudy that never saw the `held_out` sentences."""
        text, design = self._text(view, grid, candidates), self.design

        def teach(learner: Learner, steps: Steps) -> None:
            search.teach(learner, steps, design, text, candidates, heads)

        def train(weights: Floats, regime: Regime, jobs: int) -> Table:
            return fit(self.table, teach, grid.offsets, weights, regime, name="Parser", jobs=jobs)

        table, understudy = fit_with_understudy(train, weights, held_out, regime, jobs)
        return replace(self, table=table), replace(self, table=understudy)

    def parse(self, view: View, grid: Grid, candidates: Candidates, *, evidence: bool) -> tuple[Ints, Floats]:
        """Return the heads and, if it is wanted, evidence[kind, word] of how sure they are."""
        return search.parse(self.table, self.design, self._text(view, grid, candidates), candidates, evidence)

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        return attributes_in([template for some in self.templates.values() for template in some])

    @cached_property
    def design(self) -> Design:
        compiled = {
            name: compile_templates(self.templates[name], kind, self.attributes) for name, kind in _KINDS.items()
        }
        return Design(**compiled, search=_SEARCHES[self.search])

    def _text(self, view: View, grid: Grid, candidates: Candidates) -> Text:
        family = family_attributes(grid, candidates.guide, view.is_landmark(grid, "commas"))
        return view.text(grid.adding(family), self.attributes)

    def state(self) -> State:
        weights = store_weights(self.table.weights)
        return {"templates": dict(self.templates), "search": self.search, "weights": weights}

    @classmethod
    def restore(cls, state: State) -> "GraphParser":
        chosen = {name: restore_strings(state["templates"][name]) for name in _KINDS}
        return cls(chosen, state["search"], table_of(restore_weights(state["weights"])))
