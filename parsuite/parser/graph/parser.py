"""The graph-based parsers: `mst1` scores arcs alone, `mst2` also siblings and grandparents."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from parsuite.base.arrays import Bools, Floats, Ints
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.stored import State, restore_strings
from parsuite.learn.table import WeightTable, restore_table, table_for
from parsuite.learn.templates import attributes_in, compile_templates
from parsuite.learn.training import fit, fit_with_held_out_model
from parsuite.parser import templates
from parsuite.parser.family import family_attributes
from parsuite.parser.graph import search
from parsuite.parser.graph.parts import ARC, GRAND, SIBLING, ParserInput
from parsuite.parser.graph.pruner_kernels import Candidates
from parsuite.parser.graph.search import SearchSpace
from parsuite.parser.view import View

STACKED = ("stacked", "stacked-mst1")

_SEARCHES = {"spanning": search.SPANNING, "projective": search.PROJECTIVE, "rearranged": search.REARRANGED}
_KINDS = {"arcs": ARC, "siblings": SIBLING, "grands": GRAND, "crossings": ARC._replace(name="crossing")}


@dataclass(frozen=True, eq=False)
class GraphParser:
    templates: Mapping[str, tuple[str, ...]]
    search: str
    table: WeightTable

    @classmethod
    def untrained(cls, view: View, kind: str, *, projective: bool, words: int) -> "GraphParser":
        first_order, crossings = kind.endswith("mst1"), () if projective else templates.CROSSINGS
        chosen = {"arcs": view.choose(templates.ARCS, stacked=kind in STACKED)}
        for name, template_set in (("siblings", templates.SIBLINGS), ("grands", templates.GRANDS)):
            chosen[name] = () if first_order else view.choose(template_set, stacked=kind in STACKED)
        chosen["crossings"] = () if first_order else crossings
        method = "spanning" if first_order else "projective" if projective else "rearranged"
        return cls(chosen, method, table_for(words, sum(chosen.values(), ())))

    def trained(
        self,
        view: View,
        grid: Grid,
        candidates: Candidates,
        heads: Ints,
        weights: Floats,
        held_out: Bools,
        params: Hyperparameters,
        *,
        jobs: int | None,
    ) -> tuple["GraphParser", "GraphParser"]:
        """Return the trained parser, and a held-out model that never saw the `held_out` sentences."""
        inputs = self.space, self._text(view, grid, candidates), candidates, heads

        def train(weights: Floats, params: Hyperparameters, jobs: int) -> WeightTable:
            return fit(self.table, search.take_steps, inputs, grid.offsets, weights, params, name="Parser", jobs=jobs)

        table, held_out_model = fit_with_held_out_model(train, weights, held_out, params, jobs)
        return replace(self, table=table), replace(self, table=held_out_model)

    def parse(self, view: View, grid: Grid, candidates: Candidates, *, evidence: bool) -> tuple[Ints, Floats]:
        """Return the heads and, if it is wanted, evidence[kind, word] of how sure they are."""
        return search.parse(self.table, self.space, self._text(view, grid, candidates), candidates, evidence)

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        return attributes_in([template for some in self.templates.values() for template in some])

    @cached_property
    def space(self) -> SearchSpace:
        compiled = {
            name: compile_templates(self.templates[name], kind, self.attributes, self.table)
            for name, kind in _KINDS.items()
        }
        return SearchSpace(**compiled, search=_SEARCHES[self.search])

    def _text(self, view: View, grid: Grid, candidates: Candidates) -> ParserInput:
        family = family_attributes(grid, candidates.guide, view.is_landmark(grid, "commas"))
        return view.text(grid.adding(family), self.attributes)

    def state(self) -> State:
        return {"templates": dict(self.templates), "search": self.search, "table": self.table.state()}

    @classmethod
    def restore(cls, state: State) -> "GraphParser":
        chosen = {name: restore_strings(state["templates"][name]) for name in _KINDS}
        return cls(chosen, state["search"], restore_table(state["table"]))
