# The Python package. $(VENV) imports it from python/, and its extension from $(BUILD), so that the
# C++ tests and Python share one build of the library.

SYSTEM_PYTHON ?= /usr/bin/python3
PYTHON := $(VENV)/bin/python
PIP := $(PYTHON) -m pip install --quiet --disable-pip-version-check --no-compile
PYTEST := $(PYTHON) -m pytest -q
PYTHON_OPTIONS := -DNNPOOL_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(PYTHON))
APT_PYTHON := python3-dev python3-venv

APT_BUILD += $(APT_PYTHON)
CMAKE_OPTIONS += $(PYTHON_OPTIONS)

.PHONY: venv venv-runtimes python run test-python test-python-all lint-python bench-python \
  bench-torch

configure: venv
test: test-python
test-all: test-python-all
lint: lint-python

venv: $(VENV)/dev.installed
venv-runtimes: $(VENV)/runtimes.installed

$(PYTHON):
	@$(APT) $(APT_PYTHON)
	$(SYSTEM_PYTHON) -m venv $(VENV)

# Installs one extra of pyproject.toml, and the package without its extension.
$(VENV)/%.installed: pyproject.toml | $(PYTHON)
	$(PIP) --config-settings wheel.cmake=false --config-settings editable.mode=inplace -e '.[$*]'
	@touch $@

# A folder that the tests have configured has the extension too, and is left as it is.
PYTHON_CONFIGURED = $(if $(CMAKE_FLAGS),,$(wildcard $(BUILD)/python))

python: apt-build venv ## Build the Python package, for .venv
	$(if $(PYTHON_CONFIGURED),,$(call configure,$(BUILD),$(PYTHON_OPTIONS) $(CMAKE_FLAGS)))
	cmake --build $(BUILD) --target _nnpool
	@ln -sfr $(BUILD)/python/_nnpool.*.so python/nnpool/

PHOTOGRAPH = $(VENV)/lib/*/site-packages/matplotlib/mpl-data/sample_data/grace_hopper.jpg

run: python ## Pool a photograph with the nnpool command
	$(VENV)/bin/nnpool run $(PHOTOGRAPH) build/pooled.png average --kernel 3 --stride 2 \
	  --padding same --like tflite --check

test-python: configure python
	$(PYTEST)

test-python-all: configure python venv-runtimes
	$(PYTEST) -m 'runtimes or slow'

bench-torch: python venv-runtimes ## Time PyTorch models with and without nnpool.torch.enable()
	$(PYTHON) bench/python/models.py

bench-python: python venv-runtimes ## Time layers and each feature from Python against PyTorch
	$(PYTHON) bench/python/layers.py $(if $(SEED),--seed $(SEED))
	$(PYTHON) bench/python/features.py

lint-python: venv
	$(VENV)/bin/ruff check --quiet
	$(VENV)/bin/ruff format --quiet --check --exclude '*.md'
	$(VENV)/bin/mypy
