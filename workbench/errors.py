"""The errors that users see. Each message says where, what was found and what to do."""


class WorkbenchError(Exception):
    """Bad input or a failed step. The faces show the message and no traceback."""


class ChangedElsewhereError(WorkbenchError):
    """A file changed after it was read, so saving would overwrite someone's edit."""
