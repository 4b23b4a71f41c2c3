# The OpenCL back end and the NNAPI drop-in. PoCL is the device that the tests run on.

APT_BUILD += opencl-c-headers
APT_TEST += ocl-icd-opencl-dev pocl-opencl-icd
CMAKE_OPTIONS += -DNNPOOL_OPENCL=ON

.PHONY: bench-opencl

bench-opencl: configure ## Time the OpenCL back end, a plain kernel and a copy; LAYERS=file.csv picks the layers
	cmake --build $(BUILD) --target nnpool-bench-opencl
	@$(BUILD)/bench/opencl/nnpool-bench-opencl "$(or $(LAYERS),bench/cpu_layers.csv)" $(ROUNDS)
