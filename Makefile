PYTHON ?= python3
BIN := .venv/bin

.PHONY: lab test check check-wheel notebooks bench api gif site

lab: .venv/.has-notebooks
	$(BIN)/jupyter lab --allow-root --notebook-dir . notebooks/00_start_here.ipynb

test: .venv/.has-notebooks .venv/.has-test
	$(BIN)/pytest -q -n 2 --dist loadfile

check: .venv/.has-notebooks .venv/.has-test .venv/.has-check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-wheel: .venv/.has-check
	tools/check_wheel.sh $(BIN)/python

api: .venv/.has-notebooks
	$(BIN)/python -m tools.api

gif: .venv/.has-notebooks
	$(BIN)/python -m tools.readme_gif

site: .venv/.has-notebooks .venv/.has-site
	rm -rf build/site
	$(BIN)/sphinx-build --quiet --fail-on-warning --keep-going --conf-dir tools/site . build/site
	@echo "Open build/site/index.html"

notebooks: .venv/.has-notebooks
	$(BIN)/python tools/refresh_notebooks.py

bench: .venv/.has-bench
	$(BIN)/python -m tools.bench

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp for each extra, so that a learner installs only what JupyterLab needs.
.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
