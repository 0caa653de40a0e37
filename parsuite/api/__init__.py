"""The functions that `parsuite` exports, in modules that each import no more than they need."""
