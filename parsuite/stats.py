"""The tests behind `compare`, for any paired numbers. This module is public."""

from parsuite.eval.stats.significance import (
    adjust_p,
    binomial_test,
    friedman,
    mcnemar,
    paired_t,
    pearson,
    sign_test,
    spearman,
    wilcoxon,
)

__all__ = [
    "adjust_p",
    "binomial_test",
    "friedman",
    "mcnemar",
    "paired_t",
    "pearson",
    "sign_test",
    "spearman",
    "wilcoxon",
]
