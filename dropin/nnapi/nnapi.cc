// Spells an NNAPI call as `Options`, checks its two `Shape`s, and runs a plan made for that call.
#include "nnpool/nnapi.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <string>

#include "nnpool/nnpool.h"
#ifdef NNPOOL_WITH_OPENCL
#include "nnpool/opencl.h"
#endif

namespace nnpool::nnapi {
namespace {

std::atomic<Settings> default_settings{Settings{}};

/// An array, so that reporting a lack of memory needs none.
thread_local char last_error[1024];

void require(bool holds, const char* subject, const char* demand) {
  if (!holds) throw std::invalid_argument(std::string(subject) + " must " + demand);
}

nnpool::Shape dimensions_of(const Shape& shape, const char* name, Type type) {
  const bool floats = type == Type::f32;
  require(shape.type == (floats ? OperandType::TENSOR_FLOAT32 : OperandType::TENSOR_QUANT8_ASYMM),
          name, floats ? "have type TENSOR_FLOAT32" : "have type TENSOR_QUANT8_ASYMM");
  const std::vector<uint32_t>& sizes = shape.dimensions;
  require(sizes.size() == 4, name, "have four dimensions: batch, height, width and channels");
  return {static_cast<Index>(sizes[0]), sizes[1], sizes[2], sizes[3]};
}

Pooling resolve_layer(Type type, const Shape& input, const Shape& output, Options options) {
  const Tensor tensor = {type, "nhwc", dimensions_of(input, "inputShape", type)};
  const nnpool::Shape given = dimensions_of(output, "outputShape", type);
  if (type == Type::u8) {
    options.scale = input.scale;
    options.zero_point = input.offset;
  }
  Pooling pooling;
  if (const Status status = resolve(tensor, options, pooling); !status.ok()) throw Error(status);

  require(type != Type::u8 || (output.scale == input.scale && output.offset == input.offset),
          "outputShape", "have the scale and offset of inputShape");
  const nnpool::Shape wanted = output_shape(tensor, pooling);
  if (!std::equal(given.begin(), given.end(), wanted.begin())) {
    std::string sizes;
    for (const Index size : wanted) sizes += (sizes.empty() ? "" : " x ") + std::to_string(size);
    throw std::invalid_argument("outputShape must have the dimensions " + sizes);
  }
  return pooling;
}

void run(const Pooling& pooling, Backend backend, ConstBuffer input, Buffer output) {
  if (backend == Backend::cpu) return Plan(pooling).run(input, output);
  require(backend == Backend::opencl, "backend", "be cpu or opencl");
#ifdef NNPOOL_WITH_OPENCL
  opencl::Plan(opencl::Context::open(), pooling).run(input, output);
#else
  throw std::invalid_argument("backend opencl is not in this build: use -DNNPOOL_OPENCL=ON");
#endif
}

template <typename Element>
bool pool(Reduction reduction, NNPOOL_NNAPI_PARAMETERS(Element), Settings settings) noexcept {
  try {
    require(activation >= FUSED_NONE && activation <= FUSED_RELU6, "activation",
            "be 0 (none), 1 (relu), 2 (relu1) or 3 (relu6)");
    Options options;
    options.reduction = reduction;
    options.like = Runtime::nnapi;
    options.kernel = {filter_height, filter_width};
    options.stride = {stride_height, stride_width};
    options.padding = Padding::sides({padding_top, padding_left}, {padding_bottom, padding_right});
    options.count_padding = settings.count_padding;
    options.activation = static_cast<Activation>(activation);
    const Type type = sizeof(Element) == 1 ? Type::u8 : Type::f32;
    const Pooling pooling = resolve_layer(type, inputShape, outputShape, options);
    run(pooling, settings.backend, {inputData, static_cast<std::size_t>(input_count(pooling))},
        {outputData, static_cast<std::size_t>(output_count(pooling))});
    last_error[0] = '\0';
    return true;
  } catch (const std::bad_alloc&) {
    std::snprintf(last_error, sizeof last_error, "out of memory");
  } catch (const std::exception& error) {
    std::snprintf(last_error, sizeof last_error, "%s", error.what());
  }
  return false;
}

}  // namespace

void setDefaultSettings(Settings settings) { default_settings = settings; }

Settings defaultSettings() { return default_settings.load(); }

const char* lastError() { return last_error; }

#define NNPOOL_NNAPI_KERNEL(name, Element, reduction)                                       \
  bool name(NNPOOL_NNAPI_PARAMETERS(Element), Settings settings) {                          \
    return pool(reduction, inputData, inputShape, padding_left, padding_right, padding_top, \
                padding_bottom, stride_width, stride_height, filter_width, filter_height,   \
                activation, outputData, outputShape, settings);                             \
  }

NNPOOL_NNAPI_KERNEL(averagePoolFloat32, float, Reduction::average)
NNPOOL_NNAPI_KERNEL(maxPoolFloat32, float, Reduction::max)
NNPOOL_NNAPI_KERNEL(l2PoolFloat32, float, Reduction::l2)
NNPOOL_NNAPI_KERNEL(averagePoolQuant8, uint8_t, Reduction::average)
NNPOOL_NNAPI_KERNEL(maxPoolQuant8, uint8_t, Reduction::max)

}  // namespace nnpool::nnapi
