# The C and C++ linters. A fragment adds compile databases of its own with TIDY_BUILDS += folder,
# and makes `lint-tidy` depend on the target that configures that folder.

APT_LINT := clang-format clang-tidy libomp-dev libclang-rt-dev git python3
APT_CI += $(APT_LINT)
TIDY_BUILDS += $(BUILD)
C_SOURCES = $(shell git ls-files '*.h' '*.c' '*.cc' '*.cl')

.PHONY: apt-lint format lint-format lint-includes lint-tidy

lint: lint-format lint-includes lint-tidy

apt-lint:
	@$(APT) $(APT_LINT)

format: apt-lint ## Format the C and C++ sources
	@clang-format -i $(C_SOURCES)

lint-format: apt-lint
	@clang-format --dry-run --Werror $(C_SOURCES)

lint-includes: apt-lint
	python3 .ci/check_includes.py

lint-tidy: apt-lint configure
	for folder in $(TIDY_BUILDS); do run-clang-tidy -quiet -j $(JOBS) -p $$folder || exit; done
