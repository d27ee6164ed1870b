from typing import Literal

import numpy as np

from workbench.arrays import NO_LABEL, Ints
from workbench.data.columns import find_column
from workbench.data.labels import parse_labels
from workbench.data.rows import Rows
from workbench.labeling.base import DeclarativeLF, MissingColumnError


class ColumnLF(DeclarativeLF):
    """Votes the label that a column holds: another model's, or a crowd's."""

    kind: Literal["column"]
    column: str

    def votes(self, rows: Rows) -> Ints:
        column = find_column(rows.columns.columns, self.column)
        if column is None:
            raise MissingColumnError.of(self.column)
        votes = parse_labels(rows.columns[column], self.task, f'column "{column}"', gold=False, before=rows.before)
        vetoed = self._vetoed(rows.texts, votes != NO_LABEL)
        if self.skip_quotes:
            quoting, unquoted = rows.texts.unquoted
            vetoed[quoting] = self._vetoed(unquoted, votes[quoting] != NO_LABEL)
        return np.where(vetoed, NO_LABEL, votes)
