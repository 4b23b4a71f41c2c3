# The C and C++ linters. A fragment adds compile databases of its own with TIDY_BUILDS += folder,
# and makes `lint-tidy` depend on the target that configures that folder.

APT_LINT := clang-format clang-tidy libomp-dev libclang-rt-dev git python3
APT_CI += $(APT_LINT)
TIDY_BUILDS += $(BUILD)
C_SOURCES = $(shell git ls-files '*.h' '*.c' '*.cc' '*.cl')

.PHONY: apt-lint format lint-format lint-scripts lint-includes lint-tidy

lint: lint-format lint-scripts lint-includes lint-tidy

apt-lint:
	@$(APT) $(APT_LINT)

format: apt-lint ## Format the C and C++ sources
	@clang-format -i $(C_SOURCES)

lint-format: apt-lint
	@clang-format --dry-run --Werror $(C_SOURCES)

lint-scripts: venv
	$(VENV)/bin/mypy .ci/*.py

lint-includes: apt-lint
	python3 .ci/check_includes.py

lint-tidy: apt-lint configure
	@mkdir -p build/tidy
	python3 .ci/tidy_database.py $(TIDY_BUILDS) >build/tidy/compile_commands.json
	run-clang-tidy -quiet -j $(JOBS) -p build/tidy >build/tidy/log.txt 2>&1 || \
	  { grep -v 'warnings\? generated\|-p=build/tidy' build/tidy/log.txt; exit 1; }
