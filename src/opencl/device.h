// Questions to an OpenCL device about itself.
#ifndef NNPOOL_OPENCL_DEVICE_H_
#define NNPOOL_OPENCL_DEVICE_H_

#include "nnpool/opencl.h"
#include "opencl/api.h"
#include "opencl/hardware.h"

namespace nnpool::opencl {

/// The device at the position that `wanted` spells, or else the first whose name contains it.
cl_device_id find_device(const std::string& wanted);

cl_platform_id platform_of(cl_device_id device);
Device describe(cl_device_id device);
Hardware hardware_of(const Device& device);

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_DEVICE_H_
