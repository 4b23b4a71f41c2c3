#include "support/tensors.h"

#include <cstring>
#include <sstream>

#include "core/float16.h"
#include "reference/reference.h"

namespace nnpool::testing {
namespace {

/// Calls `visit` with a value of the C++ type that stores `type`.
template <typename Visit>
void with_type(Type type, Visit visit) {
  switch (type) {
    case Type::f32: return visit(float{});
    case Type::f16: return visit(Float16{});
    case Type::bf16: return visit(BFloat16{});
    case Type::f64: return visit(double{});
    case Type::u8: return visit(uint8_t{});
    case Type::s8: return visit(int8_t{});
    case Type::s16: return visit(int16_t{});
    case Type::s32: return visit(int32_t{});
    case Type::s64: return visit(int64_t{});
  }
}

}  // namespace

double element(Type type, const void* tensor, Index at) {
  double result = 0;
  with_type(type, [&](auto value) {
    std::memcpy(&value, static_cast<const std::byte*>(tensor) + at * sizeof value, sizeof value);
    result = static_cast<double>(static_cast<reference::Builtin<decltype(value)>>(value));
  });
  return result;
}

void set_element(Type type, void* tensor, Index at, double value) {
  with_type(type, [&](auto stored) {
    using T = decltype(stored);
    stored = T(static_cast<reference::Builtin<T>>(value));
    std::memcpy(static_cast<std::byte*>(tensor) + at * sizeof stored, &stored, sizeof stored);
  });
}

Bytes encode(Type type, const std::vector<double>& values) {
  Bytes tensor(values.size() * size_of(type));
  Index at = 0;
  for (const double value : values) set_element(type, tensor.data(), at++, value);
  return tensor;
}

std::vector<double> decode(Type type, const Bytes& tensor) {
  std::vector<double> values(tensor.size() / size_of(type));
  Index at = 0;
  for (double& value : values) value = element(type, tensor.data(), at++);
  return values;
}

std::size_t input_bytes(const Pooling& pooling) {
  return input_count(pooling) * size_of(pooling.type);
}

std::size_t output_bytes(const Pooling& pooling) {
  return output_count(pooling) * size_of(output_type(pooling));
}

std::size_t indices_bytes(const Pooling& pooling) {
  return pooling.indices == IndexOrder::none ? 0 : output_count(pooling) * sizeof(int64_t);
}

const char* name_of(Type type) {
  constexpr const char* kNames[] = {"f32", "f16", "bf16", "f64", "u8", "s8", "s16", "s32", "s64"};
  return kNames[static_cast<int>(type)];
}

const char* name_of(Reduction reduction) {
  constexpr const char* kNames[] = {"max", "min", "average", "sum", "l2", "lp"};
  return kNames[static_cast<int>(reduction)];
}

std::string describe(const Pooling& pooling) {
  std::ostringstream text;
  text << name_of(pooling.reduction) << ' ' << name_of(pooling.type)
       << (pooling.layout == Layout::channels_last ? " last" : " first") << " n" << pooling.batch
       << " c" << pooling.channels;
  for (int a = 0; a < pooling.rank; ++a) {
    const Axis& axis = pooling.axes[a];
    text << " [" << axis.size << "->" << axis.output_size;
    if (!axis.adaptive) {
      text << " k" << axis.window << " s" << axis.stride << " d" << axis.dilation << " p"
           << axis.pad_before << ',' << axis.pad_after;
    }
    text << ']';
  }
  const auto code = [](auto rule) { return static_cast<int>(rule); };
  text << " divisor" << code(pooling.divisor) << " rounding" << code(pooling.rounding) << " nan"
       << code(pooling.nan) << " empty" << code(pooling.empty_window) << " arithmetic"
       << code(pooling.arithmetic) << " indices" << code(pooling.indices);
  if (pooling.divisor == Divisor::fixed) text << " by" << pooling.fixed_divisor;
  if (pooling.arithmetic == Arithmetic::fixed_fold) text << " fraction" << pooling.fraction_bits;
  if (is_float(pooling.type)) {
    text << " p" << pooling.p << " clamp " << pooling.float_clamp.low << ".."
         << pooling.float_clamp.high;
  } else {
    text << " zero " << pooling.input.zero_point << "->" << pooling.output.zero_point << " scale "
         << pooling.input.scale << "->" << pooling.output.scale << " shift" << pooling.output_shift
         << " clamp " << pooling.integer_clamp.low << ".." << pooling.integer_clamp.high;
  }
  return text.str();
}

}  // namespace nnpool::testing
