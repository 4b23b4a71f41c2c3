# The OpenCL back end and the NNAPI drop-in. PoCL is the device that the tests run on.

APT_BUILD += opencl-c-headers
APT_TEST += ocl-icd-opencl-dev pocl-opencl-icd
APT_CI += oclgrind
CMAKE_OPTIONS += -DNNPOOL_OPENCL=ON
CI_STAGES += test-oclgrind fuzz-nnapi-seeded

OCLGRIND_LOG := $(BUILD)/oclgrind.log
FUZZ_NNAPI := build/sanitize/tests/opencl/nnapi_fuzz -max_len=128 -timeout=20 \
  -malloc_limit_mb=256 -artifact_prefix=build/sanitize/

.PHONY: test-oclgrind nnapi-fuzzer fuzz-nnapi fuzz-nnapi-seeded bench-opencl

# Oclgrind exits with 0 whatever it finds, so its log decides.
test-oclgrind: configure ## Run small OpenCL layers in a simulator that finds races and stray accesses
	@$(APT) oclgrind
	cmake --build $(BUILD) --target opencl_test
	@rm -f $(OCLGRIND_LOG)
	NNPOOL_OPENCL_DEVICE=Oclgrind oclgrind --data-races --uniform-writes --check-api \
	  --log $(OCLGRIND_LOG) $(BUILD)/tests/opencl/opencl_test --gtest_brief=1 \
	  --gtest_filter='*ForTheSimulator*' || { head -n 60 $(OCLGRIND_LOG); false; }
	@test -f $(OCLGRIND_LOG) && ! head -n 60 $(OCLGRIND_LOG) | grep .

nnapi-fuzzer: configure-sanitize
	cmake --build build/sanitize --target nnapi_fuzz

fuzz-nnapi: nnapi-fuzzer ## Fuzz the NNAPI drop-in for FUZZ_SECONDS, 600 by default
	@mkdir -p build/sanitize/nnapi_corpus
	$(FUZZ_NNAPI) -max_total_time=$(FUZZ_SECONDS) build/sanitize/nnapi_corpus

fuzz-nnapi-seeded: nnapi-fuzzer
	$(FUZZ_NNAPI) -seed=1 -runs=20000 -verbosity=0 -print_funcs=0 -print_final_stats=1

bench-opencl: configure ## Time OpenCL beside a plain kernel and a copy; LAYERS=file.csv picks the layers
	cmake --build $(BUILD) --target nnpool-bench-opencl
	@$(BUILD)/bench/opencl/nnpool-bench-opencl "$(or $(LAYERS),bench/cpu_layers.csv)" $(ROUNDS)
