// Questions to an OpenCL device about itself.
#ifndef NNPOOL_OPENCL_DEVICE_H_
#define NNPOOL_OPENCL_DEVICE_H_

#include "nnpool/opencl.h"
#include "opencl/api.h"
#include "opencl/hardware.h"

namespace nnpool::opencl {

cl_platform_id platform_of(cl_device_id device);
Device describe(cl_device_id device);
Hardware hardware_of(const Device& device);

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_DEVICE_H_
