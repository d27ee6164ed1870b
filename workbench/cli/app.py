"""`workbench app`."""

import os
from pathlib import Path

import typer
lazy from streamlit.web.cli import main as streamlit

from workbench.bundle import ROOT_VARIABLE, SAMPLE


def app(context: typer.Context) -> None:
    """Open the project in the browser. Further options, such as --server.port 8600, go to Streamlit."""
    os.environ[ROOT_VARIABLE] = str(Path(context.obj).expanduser().resolve())
    streamlit(["run", str(SAMPLE / "app.py"), *context.args], prog_name="streamlit")
