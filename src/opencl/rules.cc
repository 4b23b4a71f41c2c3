#include "opencl/rules.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "core/arithmetic.h"
#include "core/float16.h"

namespace nnpool::opencl {
namespace {

/// With a scale in here, every step of a float fold stays in f32's normal range.
constexpr Range<float> kFoldScales = {0x1p-40F, 0x1p30F};

const char* unsupported_part(const Pooling& pooling) {
  if (pooling.type == Type::f64) return "type f64";
  if (pooling.reduction == Reduction::lp) return "reduction lp";
  if (pooling.indices != IndexOrder::none) return "return_indices";
  if (rescales(pooling)) return "an output_scale that differs from scale, which needs doubles";
  if (pooling.arithmetic == Arithmetic::float_fold &&
      clamped(pooling.input.scale, kFoldScales) != pooling.input.scale) {
    return "a scale below 2^-40 or above 2^30 in ACL's arithmetic";
  }
  if (larger(input_count(pooling), output_count(pooling)) > INT32_MAX) {
    return "a tensor of 2^31 elements or more";
  }
  return nullptr;
}

/// The bits of `value` as an element.
int32_t bits_of(Type type, double value) {
  switch (type) {
    case Type::f32: return bit_cast<int32_t>(static_cast<float>(value));
    case Type::f16: return Float16(static_cast<float>(value)).bits;
    case Type::bf16: return BFloat16(static_cast<float>(value)).bits;
    default: return static_cast<int32_t>(value);
  }
}

/// The constants of kernels/extreme.cl.
Rules extreme_rules(const Pooling& pooling, bool last) {
  const Type type = pooling.type;
  const uint32_t sign = 1U << (8 * size_of(type) - 1);
  Rules rules{};
  rules.flip = (type == Type::u8 ? 0x80 : 0) ^ (pooling.reduction == Reduction::min ? -1 : 0);
  Range<double> all = {-kInfinity, kInfinity};
  Range<double> clamp = pooling.float_clamp;
  if (is_float(type)) {
    rules.magnitude = static_cast<int32_t>(sign - 1);
    const int32_t nans_of_one_sign = rules.magnitude - bits_of(type, kInfinity);
    rules.rotation = pooling.nan == NanRule::ignore ? nans_of_one_sign : -nans_of_one_sign;
  } else {
    // The clamp is moved to the input's zero point, and the offset moves the result back.
    const Range<int32_t> range = integer_range(type);
    const int32_t moved = pooling.output.zero_point - pooling.input.zero_point;
    const int32_t low = clamped(output_range(pooling).low - moved, range);
    const int32_t high = clamped(output_range(pooling).high - moved, range);
    all = {static_cast<double>(range.low), static_cast<double>(range.high)};
    clamp = {static_cast<double>(low), static_cast<double>(high)};
    if (last) rules.offset = finish_extreme(pooling, low) - low;
  }

  const auto key = [&](double value) {
    const auto bits = static_cast<uint32_t>(bits_of(type, value));
    const uint32_t ordered = (bits & sign) != 0 ? bits ^ rules.magnitude : bits;
    const uint32_t rotated = ((ordered ^ rules.flip) + rules.rotation) & (2 * sign - 1);
    return static_cast<int32_t>((rotated ^ sign) - sign);
  };
  const auto keys = [&](Range<double> range) -> Range<int32_t> {
    return {std::min(key(range.low), key(range.high)), std::max(key(range.low), key(range.high))};
  };
  rules.identity = keys(all).low;
  rules.last_number = keys(all).high;
  rules.low = keys(last ? clamp : all).low;
  rules.high = keys(last ? clamp : all).high;
  return rules;
}

/// The least `2 * remainder - divisor` at which the rule rounds a quotient of this parity up.
int32_t threshold(Rounding rounding, int64_t quotient) {
  if (divide(4 * quotient + 2, 4, rounding) > quotient) return 0;
  if (divide(4 * quotient + 3, 4, rounding) > quotient) return 1;
  return 1 << 30;  // Never: it is above any narrow divisor.
}

Rules total_rules(const Pooling& pooling) {
  Rules rules{};
  rules.squares = pooling.reduction == Reduction::l2 ? 1 : 0;
  rules.divides = is_mean(pooling.reduction) ? 1 : 0;
  if (is_float(pooling.type)) {
    rules.low = bits_of(Type::f32, pooling.float_clamp.low);
    rules.high = bits_of(Type::f32, pooling.float_clamp.high);
    return rules;
  }
  rules.low = output_range(pooling).low;
  rules.high = output_range(pooling).high;
  rules.flip = -integer_range(pooling.type).low;
  rules.center = pooling.input.zero_point + rules.flip;
  rules.origin = is_mean(pooling.reduction) ? rounding_origin(pooling) : pooling.input.zero_point;
  rules.offset = pooling.output.zero_point - rules.origin;
  rules.shift = pooling.output_shift;
  rules.even_threshold = threshold(pooling.rounding, 0);
  rules.odd_threshold = threshold(pooling.rounding, 1);
  rules.rounding = static_cast<uint32_t>(pooling.rounding);
  rules.shifts_divisor = pooling.arithmetic == Arithmetic::shifted_divisor ? 1 : 0;
  rules.fraction_bits = pooling.arithmetic == Arithmetic::fixed_fold ? pooling.fraction_bits : 0;
  rules.scale = pooling.input.scale;
  return rules;
}

}  // namespace

void refuse(const char* part) {
  throw std::invalid_argument(std::string("the OpenCL back end does not take ") + part +
                              ": use the CPU back end");
}

void require_supported(const Pooling& pooling) {
  if (const char* part = unsupported_part(pooling)) refuse(part);
}

Rules rules_of(const Pooling& pooling, bool last) {
  return is_extreme(pooling.reduction) ? extreme_rules(pooling, last) : total_rules(pooling);
}

}  // namespace nnpool::opencl
