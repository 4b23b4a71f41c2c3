# What a user meets first: the examples in the docs, and each way to install.

APT_INSTALL := git pkg-config
APT_CI += $(APT_INSTALL)

.PHONY: test-docs test-docs-all test-install

test: test-docs
test-all: test-docs-all test-install

test-docs: build python ## Compile or run every example in the docs
	$(PYTEST) tests/docs -m 'not runtimes'

test-docs-all: build python venv-runtimes
	$(PYTEST) tests/docs -m runtimes

test-install: apt-test apt-mcu venv ## Install in each supported way, outside the checkout, and run
	@$(APT) $(APT_INSTALL)
	$(PYTEST) tests/install
