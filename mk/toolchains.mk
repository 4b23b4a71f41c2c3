# The C++ tests again: under the sanitizers, with clang and the newest Highway, and on AArch64.
# Each has its own folder in build/. The kernels dominate compile time, so the sanitizers build one
# instruction set.

APT_CLANG := clang libclang-rt-dev libomp-dev
APT_AARCH64 := g++-aarch64-linux-gnu qemu-user googletest
APT_CI += $(APT_CLANG) $(APT_AARCH64)
CI_STAGES += test-sanitize fuzz-seeded test-threads test-clang test-aarch64
CI_APART += fuzz-% test-sanitize test-threads test-clang test-aarch64

HOST_TESTS := core_test api_test threads_test cpu_test
HOST_TARGET := $(if $(filter aarch64,$(shell uname -m)),neon,avx2)
CLANG := -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
FUZZ_SECONDS ?= 600
FUZZ = build/sanitize/tests/fuzz/c_api_fuzz -max_len=256 -timeout=20 -malloc_limit_mb=256 \
  -artifact_prefix=build/sanitize/

# $(call sanitize,flags). The build type `Sanitize` is none of CMake's, so it adds no flags.
sanitize = $(CLANG) -DNNPOOL_TESTS=ON -DNNPOOL_CPU_TARGETS=$(HOST_TARGET) \
  -DCMAKE_BUILD_TYPE=Sanitize -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only $1"
ADDRESS_FLAGS := -fsanitize=address,undefined -fno-sanitize-recover=all \
  -fsanitize-ignorelist=$(CURDIR)/cmake/sanitizer-ignorelist.txt \
  -fsanitize-coverage=inline-8bit-counters,pc-table

# $(call run-tests,folder,programs)
define run-tests
cmake --build $1 --target $2
NNPOOL_TEST_LAYERS=1500 $(CTEST) $1 --tests-regex '^($(subst $() ,|,$(strip $2)))$$'
endef

.PHONY: apt-clang configure-sanitize test-sanitize fuzzer fuzz fuzz-seeded test-threads \
  test-clang test-aarch64

apt-clang: apt-test
	@$(APT) $(APT_CLANG)

configure-sanitize: apt-clang
	$(call configure,build/sanitize,$(call sanitize,$(ADDRESS_FLAGS)))

test-sanitize: configure-sanitize ## Run the C++ tests under ASan and UBSan
	$(call run-tests,build/sanitize,$(HOST_TESTS))

fuzzer: configure-sanitize
	cmake --build build/sanitize --target c_api_fuzz

fuzz: fuzzer ## Fuzz the C API for FUZZ_SECONDS, 600 by default
	@mkdir -p build/sanitize/corpus
	$(FUZZ) -max_total_time=$(FUZZ_SECONDS) build/sanitize/corpus

fuzz-seeded: fuzzer
	$(FUZZ) -seed=1 -runs=50000 -verbosity=0 -print_funcs=0 -print_final_stats=1

# TSan cannot see the barriers inside an OpenMP runtime, so this tests the caller's threads.
test-threads: apt-clang ## Run the thread tests under TSan
	$(call configure,build/threads,$(call sanitize,-fsanitize=thread) -DNNPOOL_OPENMP=OFF \
	  -DNNPOOL_OPENCL=OFF)
	$(call run-tests,build/threads,threads_test)

# conda-forge has the release that cmake/highway.cmake pins. Without micromamba, CMake downloads it.
NEWEST_HIGHWAY := $(if $(shell command -v micromamba),build/libhwy/include)

build/libhwy/include:
	micromamba create --quiet --yes --no-deps --prefix $(abspath $(@D)) --channel conda-forge \
	  libhwy=$(shell sed -n 's/.*set(highway_version \([0-9.]*\))/\1/p' cmake/highway.cmake)

test-clang: apt-clang $(NEWEST_HIGHWAY) ## Run the C++ tests with clang and the newest Highway
	$(call configure,build/clang,$(CLANG) -DNNPOOL_TESTS=ON -DCMAKE_CXX_FLAGS=-Werror \
	  -DNNPOOL_HIGHWAY_DIR:PATH=$(abspath $(NEWEST_HIGHWAY)))
	$(call run-tests,build/clang,api_test cpu_test)

test-aarch64: apt-test ## Run the C++ tests on AArch64, under qemu-user
	@$(APT) $(APT_AARCH64)
	$(call configure,build/aarch64,--toolchain cmake/aarch64-linux-gnu.cmake -DNNPOOL_TESTS=ON \
	  -DNNPOOL_OPENCL=OFF -DNNPOOL_GOOGLETEST_SOURCE=/usr/src/googletest -DCMAKE_CXX_FLAGS=-Werror)
	$(call run-tests,build/aarch64,api_test cpu_test)
