PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# torch has no wheel for Intel Macs, nor for Python 3.15 before macOS 14. There the demo has no judge.
LACKS_TORCH := import platform, sys; mac, _, machine = platform.mac_ver(); \
	print(machine == "x86_64" or "" < mac < "14" and sys.version_info >= (3, 15))
ifeq ($(shell $(PYTHON) -c '$(LACKS_TORCH)'),True)
EXTRAS := cluster,study,demo,dev
DEMO_JUDGE := none
else
EXTRAS := models,cluster,study,demo,dev
DEMO_JUDGE := likelihood
endif

DATA ?= data
BENCHMARKS ?= accuracy verdicts trained paper speed laptop explain judge_speed judge_gain tournaments identifiers long_runs protect checks check_alone suggest reading flood overlap replicas scale growth million habits

.PHONY: bench constraints install demo test test-slow lint stubs

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("DAS needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]"
	touch $@

demo: export DAS_HOME := build/demo/home
demo: export DAS_SERVER :=
demo: install
	$(BIN)/python examples/speeches.py build/demo/speeches.jsonl
	$(BIN)/das index build/demo/speeches.jsonl --corpus speeches --replace
	$(BIN)/das search --corpus speeches --id 2013-Obama-1/3 --top-k 5 --explain --judge $(DEMO_JUDGE)
	$(BIN)/das audit build/demo/speeches.jsonl --exclude-same year --report build/demo/report.html
	$(BIN)/python examples/speeches.py build/demo/few.jsonl 4
	@echo "Whole texts first. DAS refuses them, with exit code 8."
	$(BIN)/das protect build/demo/few.jsonl --out build/demo/release.csv; test $$? -eq 8
	$(BIN)/das protect build/demo/few.jsonl --out build/demo/release.csv --passages --max-withheld 0.7 --key build/demo/key.csv --report build/demo/protection.html --record build/demo/record.json

# These start many processes. Without cached bytecode, each would compile the project again.
test test-slow bench: export PYTHONDONTWRITEBYTECODE :=

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

test-slow: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m slow

bench: export DAS_BENCH_DATA := $(DATA)
bench: export DAS_SERVER :=
bench: install
	@for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit; done

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

stubs: install
	PATH="$(CURDIR)/$(BIN):$$PATH" proto/generate.sh sdk

# Upper bounds, since a platform may have wheels of earlier releases only. Python 3.15 needs later ones.
constraints: install
	releases=$$($(BIN)/pip freeze --exclude-editable) && { \
	echo '# The newest release of each library that was tested. `make constraints` writes this file.'; \
	echo "$$releases" | sed -E "s/==([^+]*).*/<=\\1; python_version < '3.15'/"; } > constraints.txt
	touch $(INSTALLED)
