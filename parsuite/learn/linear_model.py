"""What every model over hashed features has: its templates, and a table of weights."""

from dataclasses import dataclass
from functools import cached_property

from parsuite.learn.stored import State
from parsuite.learn.table import WeightTable
from parsuite.learn.templates import PartKind, Templates, attributes_in, compile_templates


@dataclass(frozen=True, eq=False)
class LinearModel:
    kind: PartKind
    templates: tuple[str, ...]
    table: WeightTable

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        return attributes_in(self.templates)

    @cached_property
    def compiled(self) -> Templates:
        return compile_templates(self.templates, self.kind, self.attributes, self.table)

    def state(self) -> State:
        return {"templates": self.templates, "table": self.table.state()}
