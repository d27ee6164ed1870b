"""Sizes beyond which input is refused rather than left to exhaust the memory. All are far above real use."""

from workbench.errors import WorkbenchError

MAX_BYTES = 8 * 10**9
"""Of a file that is held in memory whole, packed or unpacked. Nine million comments take about 2 GB."""
MAX_PACKING = 200
"""Comments pack to about a third, and the XML of a workbook to a twentieth."""
SMALL_BYTES = 200 * 10**6
"""Up to here a file may be packed as tightly as it likes."""
MAX_TEXT_LENGTH = 1_000_000
MAX_LINE_BYTES = 50 * 10**6
"""Of a line, and of a quoted cell across lines."""
MAX_COLUMNS = 20_000
MAX_SHEET_CELLS = 10**8
"""In the rectangle that a sheet's values span. Each takes memory, even if it is empty."""
MAX_CELLS = 10**9
"""Of a Parquet file, whose size says little about its content."""
BATCH_BYTES = 10**7
"""About what a reader takes in at once, so that long texts come in fewer rows."""


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise WorkbenchError(f"is larger than the limit of {MAX_BYTES // 10**9} GB. Split it into several files.")


def check_packing(stored: int, unpacked: int) -> None:
    if unpacked > (limit := max(SMALL_BYTES, stored * MAX_PACKING)):
        raise WorkbenchError(
            f"unpacks to more than {limit // 10**6:,} MB, the limit for a file of its size. "
            "If it is sound, save it as plain CSV."
        )


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise WorkbenchError(f"has more than the limit of {MAX_CELLS:,} cells. Save only the columns you need.")


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise WorkbenchError(f"has more than the limit of {MAX_COLUMNS:,} columns. Save only the columns you need.")
