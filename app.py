"""Start the workbench with `streamlit run app.py`."""

from pathlib import Path

from workbench.ui.main import main

main(default_root=Path(__file__).parent)
