#include "mcu/meaning.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "conventions/cmsis.h"
#include "core/check.h"
#include "core/float16.h"

namespace nnpool::testing {
namespace {

template <typename T>
void keep_among(T& value, std::initializer_list<T> allowed) {
  if (std::find(allowed.begin(), allowed.end(), value) != allowed.end()) return;
  value = allowed.begin()[static_cast<size_t>(value) % allowed.size()];
}

void narrow_to_16_bits(Call& call) {
  call.channels &= 0xFFFF;
  for (CallAxis* a : {&call.rows, &call.columns}) {
    for (int32_t* value : {&a->size, &a->output_size, &a->window, &a->stride, &a->pad_before})
      *value &= 0xFFFF;
  }
}

void express_for_cmsis(const Call& given, Call& call) {
  call.rows.pad_before = given.rows.pad_before;
  call.columns.pad_before = given.columns.pad_before;
  call.integer_clamp = given.integer_clamp;
  if (call.route == Route::cmsis_nn) {
    keep_among(call.type, {Type::s8, Type::s16, Type::f16, Type::f32});
    const auto stored = [&](float x) {
      return call.type == Type::f16 ? static_cast<float>(Float16(x)) : x;
    };
    call.float_clamp = {stored(given.float_clamp.low), stored(given.float_clamp.high)};
    keep_among(call.mishap, {Mishap::none, Mishap::null_input, Mishap::null_output,
                             Mishap::null_arguments, Mishap::in_place});
    return;
  }
  call.type = Type::s8;
  call.batch = 1;
  keep_among(call.mishap,
             {Mishap::none, Mishap::null_input, Mishap::null_output, Mishap::in_place});
  if (call.route != Route::cmsis_q7 && call.reduction == Reduction::average) return;
  narrow_to_16_bits(call);
  const Range<int32_t> all = integer_range(Type::s8);
  call.integer_clamp = {clamped(call.integer_clamp.low, all),
                        clamped(call.integer_clamp.high, all)};
  if (call.route != Route::cmsis_q7) return;
  call.rows = call.columns;
  call.integer_clamp = all;
}

void express_for_nnom(const Call& given, Call& call) {
  keep_among(call.type, {Type::s8, Type::s16});
  keep_among(call.mishap, {Mishap::none, Mishap::null_input, Mishap::null_output, Mishap::in_place,
                           Mishap::short_output});
  if (call.mishap == Mishap::short_output) call.type = Type::s16;
  call.batch = 1;
  call.layout = given.layout;
  call.global = given.global;
  call.configured = given.configured;
  call.padding =
      given.padding == Padding::same && given.global == 0 ? Padding::same : Padding::valid;
  if (call.reduction == Reduction::average)
    call.output_shift = static_cast<int16_t>(given.output_shift);
  narrow_to_16_bits(call);
  for (CallAxis* a : {&call.rows, &call.columns}) {
    if (call.global != 0) {
      *a = {a->size, 1, a->size, 1};
    } else if (call.configured != 0) {
      *a = {a->size, a->output_size, a->window & 0xFF, a->stride & 0xFF};
    }
  }
}

/// The layer by `resolve`, for the routes that work out their own pads.
std::optional<Pooling> resolved(const Call& call) {
  const bool c = call.route == Route::c;
  // In the C API zero means "not given".
  const auto given = [c](Index value, Index otherwise) {
    return c && value == 0 ? otherwise : value;
  };
  const bool no_rows =
      c && (call.rows.size | call.rows.window | call.rows.pad_before | call.rows.pad_after) == 0;
  const CallAxis y = call.flat != 0 || no_rows ? CallAxis{} : call.rows;
  const CallAxis& x = call.columns;
  const Index batch = given(call.batch, 1);
  const Tensor tensor = call.layout == Layout::channels_first
                            ? Tensor{call.type, "nchw", {batch, call.channels, y.size, x.size}}
                            : Tensor{call.type, "nhwc", {batch, y.size, x.size, call.channels}};
  Options options;
  options.reduction = call.reduction;
  options.kernel = {given(y.window, y.size), given(x.window, x.size)};
  options.stride = {given(y.stride, options.kernel[0]), given(x.stride, options.kernel[1])};
  options.padding = call.padding == Padding::given
                        ? Padding::sides({y.pad_before, x.pad_before}, {y.pad_after, x.pad_after})
                        : Padding(call.padding);
  options.output_shift = call.output_shift;
  options.activation = call.activation;
  if (c) {
    const bool has_pads = (y.pad_before | y.pad_after | x.pad_before | x.pad_after) != 0;
    if (has_pads && call.padding != Padding::given) return std::nullopt;
    options.ceil_mode = call.ceil_mode != 0;
    options.count_padding = call.divisor == Divisor::padded_cells;
    options.zero_point = call.quantization.zero_point;
    options.clamp = is_float(call.type)
                        ? Range<double>{call.float_clamp.low, call.float_clamp.high}
                        : Range<double>{static_cast<double>(call.integer_clamp.low),
                                        static_cast<double>(call.integer_clamp.high)};
  } else {
    options.like = call.route == Route::tflm ? Runtime::tflite : Runtime::nnom;
    if (!is_float(call.type) && call.activation != Activation::none) {
      options.scale = call.quantization.scale;
      options.zero_point = call.quantization.zero_point;
    }
  }
  Pooling pooling;
  if (!resolve(tensor, options, pooling).ok()) return std::nullopt;
  return pooling;
}

bool has_kernel(const Call& call) {
  if (call.route == Route::tflm && call.type == Type::f16) return false;
  if (call.reduction == Reduction::l2 && !is_float(call.type)) return false;
  return call.arithmetic <= Arithmetic::shifted_divisor && call.columns.dilation == 1 &&
         (call.flat != 0 || call.rows.dilation == 1);
}

}  // namespace

Call expressible(Call given) {
  keep_among(given.route, {Route::cpp, Route::c, Route::cmsis_nn, Route::cmsis_5,
                           Route::cmsis_5_opt, Route::cmsis_q7, Route::tflm, Route::nnom});
  keep_among(given.type, {Type::s8, Type::u8, Type::s16, Type::f16, Type::f32});
  keep_among(given.reduction, {Reduction::max, Reduction::average, Reduction::sum, Reduction::l2});
  keep_among(given.mishap, {Mishap::none, Mishap::null_input, Mishap::null_output,
                            Mishap::null_arguments, Mishap::in_place, Mishap::short_output});
  given.gap &= 3;
  if (given.route == Route::cpp) {
    if (given.mishap == Mishap::null_arguments) given.mishap = Mishap::none;
    return given;
  }
  keep_among(given.layout, {Layout::channels_last, Layout::channels_first});

  Call call;
  call.route = given.route;
  call.mishap = given.mishap;
  call.reduction = given.reduction;
  call.type = given.type;
  call.at_back = given.at_back;
  call.gap = given.gap;
  call.batch = given.batch;
  call.channels = given.channels;
  const auto plain = [](CallAxis a) { return CallAxis{a.size, a.output_size, a.window, a.stride}; };
  call.rows = plain(given.rows);
  call.columns = plain(given.columns);
  if (call.route == Route::c) {
    call.flat = given.flat;
    call.ceil_mode = given.ceil_mode;
    call.layout = given.layout;
    call.padding = given.padding;
    call.rows = given.rows;
    call.columns = given.columns;
    call.rows.dilation = call.columns.dilation = 1;
    if (given.divisor == Divisor::padded_cells) call.divisor = given.divisor;
    call.quantization.zero_point = given.quantization.zero_point;
    call.integer_clamp = given.integer_clamp;
    call.float_clamp = given.float_clamp;
  } else if (call.route == Route::tflm) {
    keep_among(call.reduction, {Reduction::max, Reduction::average, Reduction::l2});
    if (call.mishap == Mishap::short_output) call.mishap = Mishap::none;
    call.padding = given.padding == Padding::same ? Padding::same : Padding::valid;
    call.activation = static_cast<Activation>(static_cast<int>(given.activation) % 4);
    call.quantization = given.quantization;
    // A scale that is not finite differs from itself, and so from the output's.
    if (!std::isfinite(call.quantization.scale)) call.quantization.scale = 0;
  } else {
    keep_among(call.reduction, {Reduction::max, Reduction::average});
    call.route == Route::nnom ? express_for_nnom(given, call) : express_for_cmsis(given, call);
  }
  return call;
}

std::optional<Pooling> meaning(const Call& call) {
  if (!has_kernel(call)) return std::nullopt;
  if (call.route == Route::c || call.route == Route::tflm || call.route == Route::nnom) {
    std::optional<Pooling> pooling = resolved(call);
    const bool works_out_shape = call.route == Route::c || call.reduction == Reduction::l2;
    if (!pooling || works_out_shape) return pooling;
    if (call.route == Route::tflm) {
      pooling->axes[0].output_size = call.rows.output_size;
      pooling->axes[1].output_size = call.columns.output_size;
      return check(*pooling).ok() ? pooling : std::nullopt;
    }
    const bool agrees = pooling->axes[0].output_size == call.rows.output_size &&
                        pooling->axes[1].output_size == call.columns.output_size;
    return agrees ? pooling : std::nullopt;
  }
  Pooling pooling = spelled_layer(call);
  if (call.route != Route::cpp) {
    adopt(kCmsis, pooling);
    if (is_float(pooling.type)) limit_to_finite(kCmsis, pooling);
    if (call.route == Route::cmsis_q7) pooling.rounding = Rounding::truncate;
    if (call.route != Route::cmsis_nn && call.reduction == Reduction::max)
      pooling.empty_window = EmptyWindow::identity;
  }
  if (!check(pooling).ok()) return std::nullopt;
  return pooling;
}

void set_output_sizes(Call& call) {
  if (call.route != Route::tflm && call.route != Route::nnom) return;
  if (const std::optional<Pooling> pooling = resolved(call)) {
    call.rows.output_size = static_cast<int32_t>(pooling->axes[0].output_size);
    call.columns.output_size = static_cast<int32_t>(pooling->axes[1].output_size);
  }
}

Call call_for(Route route, const Pooling& pooling) {
  const auto narrow = [](const Axis& a) {
    const auto n = [](Index value) { return static_cast<int32_t>(value); };
    return CallAxis{n(a.size),       n(a.output_size), n(a.window),  n(a.stride),
                    n(a.pad_before), n(a.pad_after),   n(a.dilation)};
  };
  Call call;
  call.route = route;
  call.reduction = pooling.reduction;
  call.type = pooling.type;
  call.layout = pooling.layout;
  call.divisor = pooling.divisor;
  call.rounding = pooling.rounding;
  call.nan = pooling.nan;
  call.empty_window = pooling.empty_window;
  call.arithmetic = pooling.arithmetic;
  call.flat = pooling.rank == 1 ? 1 : 0;
  call.batch = static_cast<int32_t>(pooling.batch);
  call.channels = static_cast<int32_t>(pooling.channels);
  call.rows = narrow(axis_of_three(pooling, 1));
  call.columns = narrow(axis_of_three(pooling, 2));
  call.fixed_divisor = static_cast<int32_t>(pooling.fixed_divisor);
  call.output_shift = pooling.output_shift;
  call.quantization = pooling.input;
  call.integer_clamp = pooling.integer_clamp;
  call.float_clamp = {static_cast<float>(pooling.float_clamp.low),
                      static_cast<float>(pooling.float_clamp.high)};
  return call;
}

}  // namespace nnpool::testing
