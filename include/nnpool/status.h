// Why a call was refused. A status is two bytes; its text is linked only if `message` is called.
#ifndef NNPOOL_STATUS_H_
#define NNPOOL_STATUS_H_

#include <stdint.h>

#include "nnpool/export.h"

namespace nnpool {

enum class Cause : uint8_t {
  ok,

  // The tensor.
  unknown_type,
  unknown_layout,
  layout_rank,
  spatial_rank,
  batch_not_positive,
  channels_not_positive,
  size_not_positive,
  input_overflows,
  output_overflows,

  // The windows.
  kernel_missing,
  kernel_rank,
  stride_rank,
  dilation_rank,
  padding_rank,
  output_size_rank,
  kernel_not_positive,
  stride_not_positive,
  dilation_not_positive,
  output_size_not_positive,
  padding_negative,
  padding_given_twice,
  window_overflows,
  window_too_large,
  dilated_window_too_large,
  window_without_cells,
  too_many_cells,
  same_undefined,
  global_with_window,
  adaptive_with_window,

  // The arithmetic.
  unknown_reduction,
  unknown_rule,
  sum_overflows,
  divisor_not_positive,
  divisor_needs_mean,
  p_not_positive,
  p_needs_lp,
  lp_needs_float,
  nan_needs_extreme,
  indices_need_extreme,
  quantization_needs_integer,
  scale_not_positive,
  zero_point_out_of_range,
  requantized_sum,
  requantized_indices,
  requantized_fold,
  output_shift_needs_total,
  scale_with_fraction_bits,
  fraction_bits_out_of_range,
  fixed_point_fold,
  output_shift_out_of_range,
  clamp_empty,
  clamp_not_integer,
  activation_overflows,

  // The buffers.
  input_null,
  output_null,
  input_type,
  output_type,
  indices_type,
  input_short,
  output_short,
  indices_short,
  indices_unwanted,
  workspace_short,
  buffers_overlap,
  slice_out_of_range,

  // The execution.
  threads_negative,
  instruction_set_unavailable,
  unsupported,
};

struct [[nodiscard]] Status {
  Cause cause = Cause::ok;
  /// The spatial axis at fault, outermost first, or -1.
  int8_t axis = -1;

  constexpr Status() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): `return Cause::...` is the idiom.
  constexpr Status(Cause why, int at = -1) : cause(why), axis(static_cast<int8_t>(at)) {}

  [[nodiscard]] constexpr bool ok() const { return cause == Cause::ok; }
  /// A static sentence that names the argument and the cause.
  [[nodiscard]] NNPOOL_API const char* message() const;
};

}  // namespace nnpool

#endif  // NNPOOL_STATUS_H_
