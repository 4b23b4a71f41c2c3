# The OpenCL back end and the NNAPI drop-in. PoCL is the device that the tests run on.

APT_BUILD += opencl-c-headers
APT_TEST += ocl-icd-opencl-dev pocl-opencl-icd
CMAKE_OPTIONS += -DNNPOOL_OPENCL=ON
