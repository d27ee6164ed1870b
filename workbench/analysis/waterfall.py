"""A prediction's evidence as steps from its base to its score."""

import polars as pl

from workbench.explain.explanation import Explanation

_TAKEN = {"base": "member base", "score": "member score"}  # a chart would draw steps of one name over each other


def waterfall(explanation: Explanation, most_parts: int = 10) -> pl.DataFrame:
    """`source`, `weight`, `start`, `end` and `kind` of each step. The weakest parts are summed into one."""
    parts = [(_TAKEN.get(part["source"], part["source"]), part["weight"]) for part in explanation.parts]
    if len(parts) > most_parts:
        rest = parts[most_parts - 1 :]
        parts[most_parts - 1 :] = [(f"{len(rest)} more", sum(weight for _, weight in rest))]
    level = explanation.base
    steps = [("base", level, 0.0, level, "total")]
    for source, weight in parts:
        steps.append((source, weight, level, level + weight, "for" if weight > 0 else "against"))
        level += weight
    steps.append(("score", explanation.score, 0.0, explanation.score, "total"))
    return pl.DataFrame(steps, ["source", "weight", "start", "end", "kind"], orient="row")
