// No package has the schema's C++ header, so the few tables needed are written by field number.
// The numbers and codes are those of LiteRT's schema.fbs.
#include "peers/litert_model.h"

#include <flatbuffers/flatbuffers.h>

#include <cstring>

#include "core/float16.h"

namespace nnpool::bench {
namespace {

using Table = flatbuffers::Offset<void>;
using Int32s = std::vector<int32_t>;

enum Code : int32_t { kAverage = 1, kL2 = 12, kMax = 17, kMean = 40, kPad = 60, kReduceMax = 82 };
enum OptionsKind : uint8_t { kNoOptions = 0, kPoolOptions = 5, kReducerOptions = 27 };
enum PaddingKind : int8_t { kSame = 0, kValid = 1 };
constexpr int8_t kRelu6 = 3;
/// In the order of `Type`.
constexpr int8_t kTensorTypes[] = {0, 1, 18, 10, 3, 9, 7, 2};

class Writer {
 public:
  explicit Writer(const Pooling& pooling) : pooling_(pooling) { buffers_.push_back(table()); }

  /// Adds a tensor, which is a constant if it has `data`, and returns its number.
  int tensor(Type type, const Integers& shape, const void* data = nullptr, size_t bytes = 0,
             float scale = 1) {
    uint32_t buffer = 0;
    if (data != nullptr) {
      buffer = buffers_.size();
      builder_.ForceVectorAlignment(bytes, 1, 16);
      buffers_.push_back(table(builder_.CreateVector(static_cast<const uint8_t*>(data), bytes)));
    }
    Table quantization;
    if (!is_float(type) && type != Type::s32) {
      quantization = table(Table(), Table(), list(std::vector{scale}), list(Integers{0}));
    }
    tensors_.push_back(table(list(Int32s(shape.begin(), shape.end())),
                             kTensorTypes[static_cast<int>(type)], buffer,
                             builder_.CreateString(std::to_string(tensors_.size())), quantization));
    return static_cast<int>(tensors_.size()) - 1;
  }

  int constant(const Integers& shape, const Int32s& values) {
    return tensor(Type::s32, shape, values.data(), values.size() * sizeof(int32_t));
  }

  int input() { return tensor(pooling_.type, dimensions(pooling_, &Axis::size, pooling_.layout)); }

  int output() {
    return tensor(pooling_.type, dimensions(pooling_, &Axis::output_size, pooling_.layout), nullptr,
                  0, pooling_.output.scale / pooling_.input.scale);
  }

  /// Adds an operator, and returns `output`.
  int apply(Code code, const Int32s& inputs, int output, OptionsKind kind, Table options) {
    operators_.push_back(table(static_cast<uint32_t>(codes_.size()), list(inputs),
                               list(Int32s{output}), static_cast<uint8_t>(kind), options));
    codes_.push_back(
        table(static_cast<int8_t>(code), Table(), int32_t{1}, static_cast<int32_t>(code)));
    return output;
  }

  /// A table with these fields, numbered from 0. A null offset is an absent field.
  template <typename... Fields>
  Table table(Fields... fields) {
    const flatbuffers::uoffset_t start = builder_.StartTable();
    [[maybe_unused]] flatbuffers::voffset_t number = 0;
    (add_field(flatbuffers::FieldIndexToOffset(number++), fields), ...);
    return builder_.EndTable(start);
  }

  /// The input is tensor 0.
  std::vector<uint8_t> finish(int output) {
    const Table graph =
        table(list(tensors_), list(Int32s{0}), list(Int32s{output}), list(operators_));
    builder_.Finish(
        table(uint32_t{3}, list(codes_), list(std::vector{graph}), Table(), list(buffers_)),
        "TFL3");
    return {builder_.GetBufferPointer(), builder_.GetBufferPointer() + builder_.GetSize()};
  }

 private:
  template <typename T>
  Table list(const std::vector<T>& values) {
    return builder_.CreateVector(values).Union();
  }

  template <typename T>
  void add_field(flatbuffers::voffset_t field, T value) {
    if constexpr (std::is_arithmetic_v<T>) {
      builder_.AddElement(field, value);
    } else {
      builder_.AddOffset(field, value);
    }
  }

  const Pooling& pooling_;
  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Table> buffers_, tensors_, operators_, codes_;
};

bool is_same(const Axis& axis) {
  return axis.output_size == ceil_div(axis.size, axis.stride) &&
         axis.pad_before == (axis.pad_before + implied_pad_after(axis)) / 2;
}

/// The bits of the type's lowest value, in the low bytes.
uint32_t lowest_bits(Type type) {
  if (type == Type::f32) return bit_cast<uint32_t>(-FLT_MAX);
  if (type == Type::f16) return Float16(-largest_finite(type)).bits;
  return integer_range(type).low;
}

/// Pads the input with what leaves a maximum, or a counted average, as it is.
int padded(const Pooling& pooling, int input, Writer& writer) {
  Integers shape = dimensions(pooling, &Axis::size, pooling.layout);
  Int32s pads(8);
  for (int a = 0; a < 2; ++a) {
    pads[2 * a + 2] = static_cast<int32_t>(pooling.axes[a].pad_before);
    pads[2 * a + 3] = static_cast<int32_t>(implied_pad_after(pooling.axes[a]));
    shape[a + 1] += pads[2 * a + 2] + pads[2 * a + 3];
  }
  const uint32_t fill = pooling.reduction == Reduction::max ? lowest_bits(pooling.type) : 0;
  const Int32s inputs = {input, writer.constant({4, 2}, pads),
                         writer.tensor(pooling.type, {}, &fill, size_of(pooling.type))};
  return writer.apply(kPad, inputs, writer.tensor(pooling.type, shape), kNoOptions, {});
}

void add_pool(const Pooling& pooling, Code code, std::vector<LiteModel>& models) {
  const bool same = every_axis(pooling, is_same) && ignores_padding(pooling);
  const bool pads = !same && !is_unclipped(pooling);
  if (requantizes(pooling) || (pads && code != kMax && !divides_by_window(pooling))) return;
  Writer writer(pooling);
  const int input = pads ? padded(pooling, writer.input(), writer) : writer.input();
  const Axis& height = pooling.axes[0];
  const Axis& width = pooling.axes[1];
  const Table options =
      writer.table(static_cast<int8_t>(pads || is_unclipped(pooling) ? kValid : kSame),
                   static_cast<int32_t>(width.stride), static_cast<int32_t>(height.stride),
                   static_cast<int32_t>(width.window), static_cast<int32_t>(height.window),
                   static_cast<int8_t>(clamps(pooling) ? kRelu6 : 0));
  const int output = writer.apply(code, {input}, writer.output(), kPoolOptions, options);
  models.push_back({pads ? "pad, pool" : "pool", writer.finish(output)});
}

void add_reduction(const Pooling& pooling, Code code, std::vector<LiteModel>& models) {
  Writer writer(pooling);
  const Int32s inputs = {writer.input(), writer.constant({2}, {1, 2})};
  const Table keep_dimensions = writer.table(uint8_t{1});
  const int output = writer.apply(code, inputs, writer.output(), kReducerOptions, keep_dimensions);
  models.push_back({"reduce", writer.finish(output)});
}

}  // namespace

std::vector<LiteModel> lite_models(const Pooling& pooling) {
  std::vector<LiteModel> models;
  if (pooling.reduction == Reduction::max) {
    add_pool(pooling, kMax, models);
    if (is_global(pooling)) add_reduction(pooling, kReduceMax, models);
  } else if (pooling.reduction == Reduction::average) {
    add_pool(pooling, kAverage, models);
    if (is_global(pooling)) add_reduction(pooling, kMean, models);
  } else if (pooling.reduction == Reduction::l2 && pooling.type == Type::f32) {
    add_pool(pooling, kL2, models);
  }
  return models;
}

}  // namespace nnpool::bench
