// The text of each refusal. Arguments go by their names in `Options` and in Python.
#include "nnpool/status.h"

namespace nnpool {

const char* Status::message() const {
  switch (cause) {
    case Cause::ok: return "ok";

    case Cause::unknown_type: return "type must be f32, f16, bf16, f64, u8, s8 or s16";
    case Cause::unknown_layout:
      return "layout must name the axes in order, such as nhwc, nchw, hwc, ncw or ndhwc";
    case Cause::layout_rank: return "layout must have one letter for each dimension of the input";
    case Cause::spatial_rank: return "rank must be one to three spatial axes";
    case Cause::batch_not_positive: return "input batch size must be positive";
    case Cause::channels_not_positive: return "input channels must be positive";
    case Cause::size_not_positive: return "input size must be positive";
    case Cause::input_overflows: return "input shape is too large: its size in bytes overflows";
    case Cause::output_overflows: return "output shape is too large: its size in bytes overflows";

    case Cause::kernel_missing: return "kernel is required, unless output_size is given";
    case Cause::kernel_rank: return "kernel must have one value, or one for each spatial axis";
    case Cause::stride_rank: return "stride must have one value, or one for each spatial axis";
    case Cause::dilation_rank: return "dilation must have one value, or one for each spatial axis";
    case Cause::padding_rank: return "padding must have one value, or one for each spatial axis";
    case Cause::output_size_rank:
      return "output_size must have one value, or one for each spatial axis";
    case Cause::kernel_not_positive: return "kernel must be positive";
    case Cause::stride_not_positive: return "stride must be positive";
    case Cause::dilation_not_positive: return "dilation must be positive";
    case Cause::output_size_not_positive: return "output_size must be positive";
    case Cause::padding_negative: return "padding must not be negative";
    case Cause::padding_given_twice: return "padding takes a rule or pads, not both";
    case Cause::window_overflows:
      return "kernel, stride, dilation or padding is too large: a window's position overflows";
    case Cause::window_too_large:
      return "kernel is larger than the padded input (output size would be 0)";
    case Cause::dilated_window_too_large:
      return "dilated kernel is larger than the padded input (output size below 1)";
    case Cause::window_without_cells: return "padding leaves a window with no input cell";
    case Cause::too_many_cells: return "kernel or divisor counts too many cells for this type";
    case Cause::same_undefined:
      return "padding \"same\" is not defined by this runtime: give the pads";
    case Cause::global_with_window: return "a global kernel takes no size, padding or dilation";
    case Cause::adaptive_with_window:
      return "output_size excludes kernel, stride, dilation, padding and ceil_mode";

    case Cause::unknown_reduction: return "reduction must be max, min, average, sum, l2 or lp";
    case Cause::unknown_rule:
      return "like, padding, rounding, nan, activation or another rule has an unknown value";
    case Cause::sum_overflows: return "kernel has too many cells: the sum could overflow int32";
    case Cause::divisor_not_positive: return "divisor must be positive";
    case Cause::divisor_needs_mean: return "divisor applies only to average and l2";
    case Cause::p_not_positive: return "p must be positive and finite";
    case Cause::p_needs_lp: return "p applies only to the lp reduction";
    case Cause::lp_needs_float: return "reduction lp needs a floating-point type";
    case Cause::nan_needs_extreme: return "nan can be ignored only by max and min";
    case Cause::indices_need_extreme: return "return_indices applies only to max and min";
    case Cause::quantization_needs_integer:
      return "scale, zero_point, fraction_bits and output_shift need an integer type";
    case Cause::scale_not_positive: return "scale must be positive and finite";
    case Cause::zero_point_out_of_range: return "zero_point is outside the range of the type";
    case Cause::requantized_sum: return "output_scale and output_zero_point do not apply to a sum";
    case Cause::requantized_indices:
      return "output_scale and output_zero_point do not apply with return_indices";
    case Cause::requantized_fold:
      return "output_scale, output_zero_point and output_shift do not apply to ACL's arithmetic";
    case Cause::scale_with_fraction_bits: return "fraction_bits excludes scale and zero_point";
    case Cause::fraction_bits_out_of_range:
      return "fraction_bits must be between 0 and the width of the type";
    case Cause::fixed_point_fold:
      return "fraction_bits must be 1 to 6 for s8, or 1 to 14 for s16, in ACL's arithmetic";
    case Cause::output_shift_out_of_range: return "output_shift must be between 0 and 31";
    case Cause::output_shift_needs_total: return "output_shift does not apply to l2";
    case Cause::clamp_empty:
      return "clamp is empty: it needs low <= high, within the type and the activation";
    case Cause::clamp_not_integer: return "clamp must be whole stored values for an integer type";
    case Cause::activation_overflows:
      return "scale is too small for the activation: its bound overflows int32";

    case Cause::input_null: return "input is null";
    case Cause::output_null: return "output is null";
    case Cause::input_type: return "input has a different element type from the plan";
    case Cause::output_type: return "output has a different element type from the plan's output";
    case Cause::indices_type: return "indices must be int64";
    case Cause::input_short: return "input buffer is too short for its shape";
    case Cause::output_short: return "output buffer is too short for the output shape";
    case Cause::indices_short: return "indices buffer is missing or too short for the output shape";
    case Cause::indices_unwanted: return "indices buffer given to a plan without return_indices";
    case Cause::workspace_short: return "workspace is missing or shorter than workspace_bytes";
    case Cause::buffers_overlap: return "output overlaps the input, the indices or the workspace";
    case Cause::slice_out_of_range: return "slice must have 0 <= index < count";

    case Cause::threads_negative: return "threads must not be negative";
    case Cause::instruction_set_unavailable:
      return "instruction_set (or NNPOOL_ISA) is not one that this build and processor support";
    case Cause::unsupported: return "this back end has no kernel for the layer's type or rules";
  }
  return "unknown status";
}

}  // namespace nnpool
