"""The rows to which merged branches give different gold labels."""

from dataclasses import dataclass

from workbench.data.gold import Conflict
from workbench.review.trial import has_data
from workbench.workspace import Workspace


@dataclass(frozen=True)
class Dispute(Conflict):
    text: str | None
    """None if the train data lacks the row."""


def find_disputes(workspace: Workspace) -> list[Dispute]:
    gold = workspace.gold
    conflicts, texts = gold.conflicts(), {}
    if conflicts and has_data(workspace):
        rows = workspace.split().rows
        places = workspace.remembered("gold keys", rows, lambda: {gold.key(rows, row): row for row in range(len(rows))})
        texts = {found.key: rows.texts.original[places[found.key]] for found in conflicts if found.key in places}
    return [Dispute(found.task, found.key, found.labels, texts.get(found.key)) for found in conflicts]
