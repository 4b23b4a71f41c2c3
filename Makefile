# The front door: `make run`, `make test`, `make help`. Each target installs what it lacks.
#
# Each component has a fragment in mk/, which can
#   add Debian packages    APT_BUILD += ...   APT_TEST += ...   APT_CI += ...
#   add CMake options      CMAKE_OPTIONS += ...
#   add steps              test: its-target   test-all: its-target   lint: its-target
#   add a stage to CI      CI_STAGES += its-target
#                          CI_APART += its-target, if it uses neither build/release nor .venv
# A `## text` after a target's name is its line in `make help`.

.DEFAULT_GOAL := build
.DELETE_ON_ERROR:
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

BUILD := build/release
VENV := .venv
JOBS ?= $(shell nproc)
APT := mk/apt-install

APT_BUILD := g++ cmake ninja-build ccache libhwy-dev
APT_TEST := libgtest-dev libgmock-dev nlohmann-json3-dev
APT_CI :=
CMAKE_OPTIONS := -DNNPOOL_TESTS=ON
CI_APART :=
CI_STAGES := test run test-all lint

# The C++ build, the Python extension and the install tests compile the same kernels: only the
# first of them pays.
export CMAKE_GENERATOR := Ninja
export CMAKE_BUILD_PARALLEL_LEVEL := $(JOBS)
export CMAKE_C_COMPILER_LAUNCHER ?= $(shell command -v ccache)
export CMAKE_CXX_COMPILER_LAUNCHER ?= $(shell command -v ccache)
export CCACHE_BASEDIR ?= $(CURDIR)

# $(call configure,folder,options): runs CMake, unless the folder already has these options.
define configure
@echo '$(strip $2)' | cmp -s - $1/options.txt || { \
  cmake -S . -B $1 --log-level=WARNING -DCMAKE_EXPORT_COMPILE_COMMANDS=ON $2 && \
  echo '$(strip $2)' >$1/options.txt; }
endef

CTEST = ctest --output-on-failure --no-tests=error -j $(JOBS) --test-dir

.PHONY: build configure test test-cpp test-all test-slow lint clean help ci-stages \
  apt-build apt-test apt-ci

test: test-cpp ## Build and run the tests
test-all: test test-slow ## Those, and the tests that take minutes or gigabytes
lint: ## Run the formatters in check mode, the linters and the type checker

include $(sort $(wildcard mk/*.mk))

apt-build:
	@$(APT) $(APT_BUILD)

apt-test:
	@$(APT) $(APT_BUILD) $(APT_TEST)

apt-ci:
	@$(APT) $(APT_BUILD) $(APT_TEST) $(APT_CI)

configure: apt-test
	$(call configure,$(BUILD),$(CMAKE_OPTIONS) $(CMAKE_FLAGS))

build: configure ## Build the C++ library in build/release; CMAKE_FLAGS adds options
	cmake --build $(BUILD) --target nnpool

test-cpp: configure
	cmake --build $(BUILD)
	$(CTEST) $(BUILD) --label-exclude slow

test-slow: configure
	cmake --build $(BUILD)
	$(CTEST) $(BUILD) --label-regex slow

# Two lines, which share no folder and so can run side by side.
ci-stages:
	@echo $(filter-out $(CI_APART),$(CI_STAGES))
	@echo $(filter $(CI_APART),$(CI_STAGES))

clean: ## Remove what was built, and the Python environment
	rm -rf build dist $(VENV)

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | \
	  awk -F'|' '{ printf "%-22s %s\n", $$1, $$2 }'
