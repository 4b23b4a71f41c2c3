// One call of a firmware entry point, in a form that a host and a 32-bit board lay out alike.
#ifndef NNPOOL_TESTS_MCU_CALL_H_
#define NNPOOL_TESTS_MCU_CALL_H_

#include "nnpool/options.h"

namespace nnpool::testing {

enum class Route : uint8_t { cpp, c, cmsis_nn, cmsis_5, cmsis_5_opt, cmsis_q7, tflm, nnom };

/// What is wrong with a call's pointers.
enum class Mishap : uint8_t {
  none,
  null_input,
  null_output,
  null_arguments,
  in_place,
  short_output
};

struct CallAxis {
  int32_t size = 1;
  int32_t output_size = 1;
  int32_t window = 1;
  int32_t stride = 1;
  int32_t pad_before = 0;
  int32_t pad_after = 0;
  int32_t dilation = 1;
};

/// Each route takes the fields that its entry point has.
struct Call {
  Route route = Route::cpp;
  Mishap mishap = Mishap::none;
  Reduction reduction = Reduction::max;
  Type type = Type::s8;
  Layout layout = Layout::channels_last;
  Divisor divisor = Divisor::input_cells;
  Rounding rounding = Rounding::half_away;
  NanRule nan = NanRule::propagate;
  EmptyWindow empty_window = EmptyWindow::refuse;
  Arithmetic arithmetic = Arithmetic::exact;
  Padding::Rule padding = Padding::given;
  Activation activation = Activation::none;
  uint8_t ceil_mode = 0;
  /// Whether only `columns` is an axis.
  uint8_t flat = 0;
  /// Whether NNoM's layer is global, and whether it is made from a config.
  uint8_t global = 0;
  uint8_t configured = 0;
  /// Whether the input ends at a fence or begins at one, and how many elements lie between.
  uint8_t at_back = 0;
  int32_t gap = 0;

  int32_t batch = 1;
  int32_t channels = 1;
  CallAxis rows;
  CallAxis columns;
  int32_t fixed_divisor = 1;
  int32_t output_shift = 0;
  Quantization quantization;
  Range<int32_t> integer_clamp = {INT32_MIN, INT32_MAX};
  Range<float> float_clamp = {-__builtin_inff(), __builtin_inff()};

  uint32_t input_bytes = 0;
  uint32_t output_bytes = 0;
};

/// What an output holds before a call.
inline constexpr uint8_t kCanary = 0xA5;

/// What a board reports before a call's output.
struct Report {
  int32_t status;
  /// Whether the input, and the bytes around the output, are as they were.
  int32_t intact;
};

/// The layer that the call's fields spell, as the C++ API takes it.
Pooling spelled_layer(const Call& call);

/// Makes the call. Gives 0 for success, and otherwise the entry point's status.
int perform(const Call& call, const void* input, void* output);

// The routes that need a file of their own, because their headers or symbols clash.
int perform_cmsis_5(const Call& call, int8_t* input, int8_t* output);
int perform_tflm(const Call& call, void* input, void* output);
int perform_nnom(const Call& call, void* input, void* output);

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_MCU_CALL_H_
