# The CPU benchmark. bench/README.md has its method and these variables.

BENCH := build/bench
BENCH_PACKAGES ?= build/peers
BENCH_ALL_PEERS := onednn,xnnpack,onnxruntime,pytorch,litert
BENCH_PEERS := $(or $(PEERS),$(BENCH_ALL_PEERS))
BENCH_SEED := $(or $(SEED),1)
BENCH_RUN = $(BENCH)/bench/cpu/nnpool-bench --peers $(BENCH_PEERS) \
  $(if $(ONLY),--only '$(ONLY)') $(if $(TYPES),--types $(TYPES)) \
  $(if $(LAYOUTS),--layouts $(LAYOUTS)) $(if $(THREADS),--threads $(THREADS)) \
  $(if $(ROUNDS),--rounds $(ROUNDS)) $(if $(AVX2),--avx2) $(BENCH_FLAGS)
BENCH_REPORT := python3 bench/cpu/report.py

# $(call has-peer,names): whether any of them is to be timed.
has-peer = $(strip $(foreach peer,$1,$(findstring $(peer),$(BENCH_PEERS))))

APT_BENCH := libcsv-dev python3 python3-venv \
  $(if $(call has-peer,xnnpack),libxnnpack-dev libpthreadpool-dev) \
  $(if $(call has-peer,litert),libflatbuffers-dev)

# The tests build the harness, which needs no peer.
APT_TEST += libcsv-dev
CMAKE_OPTIONS += -DNNPOOL_BENCH=ON
APT_CI += $(APT_BENCH)
CI_STAGES += check-neon lint-peers
CI_APART += lint-peers

.PHONY: bench bench-untuned bench-features bench-scaling bench-chart bench-program apt-bench \
  configure-bench check-neon test-bench lint-bench lint-peers

bench: bench-program ## Time nnpool, its peers and the memory floor; LAYERS=file.csv picks the layers
	$(BENCH_RUN) --output $(BENCH)/cpu.csv "$(or $(LAYERS),bench/cpu_layers.csv)"
	@$(BENCH_REPORT) $(BENCH)/cpu.csv

bench-untuned: bench-program ## The same on other networks' layers and on layers drawn from SEED
	python3 bench/cpu/generate_layers.py --seed $(BENCH_SEED) >$(BENCH)/generated_layers.csv
	$(BENCH_RUN) --output $(BENCH)/untuned.csv bench/other_layers.csv $(BENCH)/generated_layers.csv
	@$(BENCH_REPORT) $(BENCH)/untuned.csv

bench-features: bench-program ## Time the other ranks, reductions, types and options
	$(BENCH_RUN) $(if $(ROUNDS),,--rounds 8) --output $(BENCH)/features.csv --features
	@$(BENCH_REPORT) --features $(BENCH)/features.csv

bench-scaling: BENCH_PEERS := none
bench-scaling: bench-program ## Time wider windows, larger inputs and two threads
	$(BENCH_RUN) --scaling

bench-chart: venv ## Draw docs/performance.svg from the last `make bench bench-untuned`
	$(PYTHON) bench/cpu/chart.py docs/performance.svg \
	  --run 'Layers of cpu_layers.csv' $(BENCH)/cpu.csv --run 'Untuned layers' $(BENCH)/untuned.csv

# The flags are those of build/aarch64, so that ccache has the kernels.
check-neon: configure ## Check by instruction counts that no type or layout is scalar on NEON
	@$(APT) $(APT_AARCH64)
	cmake --build $(BUILD) --target neon_plugin
	$(call configure,build/neon,--toolchain cmake/aarch64-linux-gnu.cmake -DNNPOOL_BENCH=ON \
	  -DNNPOOL_OPENCL=OFF -DCMAKE_CXX_FLAGS=-Werror)
	cmake --build build/neon --target neon_counts
	qemu-aarch64 -L /usr/aarch64-linux-gnu -plugin $(BUILD)/bench/neon/libneon_plugin.so \
	  build/neon/bench/neon/neon_counts

test: test-bench

test-bench: venv
	$(PYTEST) tests/bench

lint: lint-bench

lint-bench: venv
	$(VENV)/bin/mypy bench/cpu

# Not part of `make lint`, because it needs micromamba for the peers' headers.
lint-peers: apt-lint configure-bench ## Run clang-tidy on the benchmark's peers
	$(call tidy,$(BENCH),bench/cpu/peers/)

bench-program: configure-bench
	cmake --build $(BENCH) --target nnpool-bench

configure-bench: apt-bench \
    $(if $(call has-peer,onednn onnxruntime pytorch),$(BENCH_PACKAGES)/conda/installed) \
    $(if $(call has-peer,onnxruntime litert),$(BENCH_PACKAGES)/wheels/installed)
	$(call configure,$(BENCH),-DNNPOOL_BENCH=ON -DNNPOOL_BENCH_PEERS=$(BENCH_PEERS) \
	  -DNNPOOL_BENCH_PACKAGES=$(abspath $(BENCH_PACKAGES)) $(CMAKE_FLAGS))

apt-bench:
	@$(APT) $(APT_BUILD) $(APT_BENCH)

$(BENCH_PACKAGES)/conda/installed:
	@command -v micromamba >/dev/null || { \
	  echo "oneDNN 3, PyTorch and ONNX Runtime come from conda-forge: install micromamba," \
	    "or leave them out with PEERS=xnnpack,litert" >&2; exit 1; }
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix $(abspath $(@D)) --channel conda-forge \
	  'onednn=3.13.*=omp*' 'libtorch=2.13.*=cpu_generic*' 'onnxruntime-cpp=1.24.*=*cpu'
	@touch $@

# Only the wheels' native libraries are used.
$(BENCH_PACKAGES)/wheels/installed: | apt-bench
	python3 -m venv --clear $(BENCH_PACKAGES)/pip
	$(BENCH_PACKAGES)/pip/bin/pip install --quiet --disable-pip-version-check --no-deps --no-compile \
	  --upgrade --target $(@D) 'onnxruntime==1.32.*' 'ai-edge-litert==2.4.*'
	@touch $@
