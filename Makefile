BIN := .venv/bin

.PHONY: run test lint wheel install install-dev

run: install
	$(BIN)/streamlit run app.py

test: install-dev
	$(BIN)/pytest --numprocesses 2 -rs

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/workbench check

wheel: install-dev
	$(BIN)/pytest -m wheel -rs tests/test_wheel.py

install:
	@sh scripts/install.sh

install-dev:
	@sh scripts/install.sh dev
