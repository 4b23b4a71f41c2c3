# The C and C++ linters. A fragment adds compile databases of its own with TIDY_BUILDS += folder,
# and makes `lint-tidy` depend on the target that configures that folder.

APT_LINT := clang-format clang-tidy libomp-dev libclang-rt-dev git python3
APT_CI += $(APT_LINT)
TIDY_BUILDS += $(BUILD)
C_SOURCES = $(shell git ls-files '*.h' '*.c' '*.cc' '*.cl')

# $(call tidy,folder,pattern): runs clang-tidy on the matching files of a compile database.
define tidy
run-clang-tidy -quiet -j $(JOBS) -p $1 $2 >$1/tidy.txt 2>&1 || \
  { grep -v 'warnings\? generated\|-p=$1' $1/tidy.txt; exit 1; }
endef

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
	$(call tidy,build/tidy)
