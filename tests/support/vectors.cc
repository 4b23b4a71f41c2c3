#include "support/vectors.h"

#include <cmath>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "core/numbers.h"

namespace nnpool::testing {
namespace {

using Json = nlohmann::json;

template <typename T>
T named(const Json& name, const std::map<std::string, T>& values) {
  return values.at(name.get<std::string>());
}

Options read_options(const Json& row, Options options) {
  const auto at = [&](const char* key, int i) { return row.at(key).at(i).get<Index>(); };
  options.reduction = named<Reduction>(row.at("op"), {{"max", Reduction::max},
                                                      {"average", Reduction::average},
                                                      {"sum", Reduction::sum},
                                                      {"l2", Reduction::l2}});
  options.global = row.value("global", false);
  if (!options.global) {
    options.kernel = {at("kernel", 0), at("kernel", 1)};
    options.stride = {at("stride", 0), at("stride", 1)};
    options.padding = Padding::sides({at("pad", 0), at("pad", 2)}, {at("pad", 1), at("pad", 3)});
  }
  if (row.contains("padding")) {
    options.padding = row["padding"] == "same" ? Padding::same : Padding::valid;
  }
  options.ceil_mode = row.value("ceil_mode", false);
  if (row.contains("count_padding")) options.count_padding = row["count_padding"].get<bool>();
  if (row.contains("activation")) {
    options.activation =
        named<Activation>(row["activation"], {{"none", Activation::none},
                                              {"relu", Activation::relu},
                                              {"relu_n1_to_1", Activation::relu_n1_to_1},
                                              {"relu6", Activation::relu6}});
  } else if (row.contains("clamp")) {
    options.clamp = {row["clamp"][0].get<double>(), row["clamp"][1].get<double>()};
  }
  options.output_shift = row.value("output_shift", 0);
  if (row.contains("fraction_bits")) options.fraction_bits = row["fraction_bits"].get<int>();
  if (row.contains("scale")) options.scale = row["scale"].get<float>();
  options.zero_point = row.value("zero_point", 0);
  return options;
}

bool resolves_as_recorded(const Json& row, const RecordedVector& vector) {
  const Pooling& pooling = vector.pooling;
  const Shape shape = output_shape(vector.tensor, pooling);
  const Range<int32_t> range = output_range(pooling);
  const bool clamps = row.contains("clamp") && !is_float(pooling.type);
  return row.at("output_shape") == Json(std::vector<Index>(shape.begin(), shape.end())) &&
         row.at("pad") == Json{pooling.axes[0].pad_before, pooling.axes[0].pad_after,
                               pooling.axes[1].pad_before, pooling.axes[1].pad_after} &&
         (!clamps || row["clamp"] == Json{range.low, range.high});
}

RecordedVector read_vector(const Json& row, const Options& rules) {
  RecordedVector vector;
  vector.id = row.at("id");
  vector.function = row.at("source").at("function");
  const Type type = named<Type>(row.at("type"), {{"f32", Type::f32},
                                                 {"f16", Type::f16},
                                                 {"u8", Type::u8},
                                                 {"s8", Type::s8},
                                                 {"qs8", Type::s8},
                                                 {"s16", Type::s16},
                                                 {"qs16", Type::s16}});
  const std::vector<Index> shape = row.at("input_shape");
  vector.tensor = {
      type, row.at("layout") == "nhwc" ? "nhwc" : "nchw", {shape[0], shape[1], shape[2], shape[3]}};
  vector.options = read_options(row, rules);
  const Status status = resolve(vector.tensor, vector.options, vector.pooling);
  if (!status.ok()) throw std::runtime_error(vector.id + ": " + status.message());
  if (!resolves_as_recorded(row, vector)) {
    throw std::runtime_error(vector.id + " resolves to " + describe(vector.pooling));
  }

  const std::vector<double> input = row.at("input");
  const Type result = output_type(vector.pooling);
  vector.input = encode(type, input);
  vector.output = decode(result, encode(result, row.at("output")));
  if (is_float(type) && !is_extreme(vector.options.reduction)) {
    double largest = 0;
    for (const double value : input) largest = std::fmax(largest, std::abs(value));
    const double cells = row["kernel"][0].get<double>() * row["kernel"][1].get<double>();
    vector.tolerance = (cells + 2) * (type == Type::f32 ? 0x1p-23 : 0x1p-10) * largest;
  }
  return vector;
}

std::vector<RecordedVector> read_all() {
  const std::pair<std::string, Runtime> files[] = {{"acl", Runtime::acl},
                                                   {"cmsis_nn", Runtime::cmsis},
                                                   {"cmsis_q7", Runtime::cmsis},
                                                   {"nnom", Runtime::nnom},
                                                   {"tflite", Runtime::tflite}};
  std::vector<RecordedVector> vectors;
  for (const auto& [name, runtime] : files) {
    Options rules;
    rules.like = runtime;
    if (name == "cmsis_q7") rules.rounding = Rounding::truncate;
    std::ifstream file(NNPOOL_TEST_DATA "/" + name + ".jsonl");
    if (!file) throw std::runtime_error("cannot read " + name + ".jsonl");
    for (std::string line; std::getline(file, line);) {
      vectors.push_back(read_vector(Json::parse(line), rules));
    }
  }
  return vectors;
}

}  // namespace

std::string RecordedVector::mismatch(const void* got) const {
  for (Index at = 0; at < output_count(pooling); ++at) {
    const double value = element(output_type(pooling), got, at);
    if (!(std::abs(value - output[at]) <= tolerance)) {
      return id + ": output " + std::to_string(at) + " is " + std::to_string(value) + ", not " +
             std::to_string(output[at]);
    }
  }
  return "";
}

const std::vector<RecordedVector>& recorded_vectors() {
  static const std::vector<RecordedVector> vectors = read_all();
  return vectors;
}

}  // namespace nnpool::testing
