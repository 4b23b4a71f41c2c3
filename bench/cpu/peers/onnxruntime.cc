// ONNX Runtime: a session of one operator, with its tensors bound beforehand. Floats run with and
// without the runtime's blocked layout; 8-bit layers use its own channels-last operators.
#include <onnxruntime_cxx_api.h>

#include <memory>
#include <numeric>

#include "spelling.h"

namespace nnpool::bench {
namespace {

constexpr char kContributed[] = "com.microsoft";

ONNXTensorElementDataType element_type(Type type) {
  switch (type) {
    case Type::f32: return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
    case Type::f16: return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16;
    case Type::bf16: return ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16;
    case Type::f64: return ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE;
    case Type::u8: return ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8;
    case Type::s8: return ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8;
    case Type::s16: return ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16;
    default: return ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64;
  }
}

struct Operator {
  std::string name;
  std::string domain = {};
  std::vector<std::pair<const char*, Integers>> lists = {};
  std::vector<std::pair<const char*, int64_t>> numbers = {};
  /// Its inputs after the first.
  std::vector<std::string> constants = {};
  /// Whether it takes the job's layout, and so needs no transposes around it.
  bool in_layout = false;
};

/// The operators that can do the layer.
std::vector<Operator> operators(const Job& job) {
  const Pooling& pooling = job.pooling;
  const bool last = pooling.layout == Layout::channels_last;
  const bool max = pooling.reduction == Reduction::max;
  Integers pads = per_axis(pooling, &Axis::pad_before);
  for (const int64_t pad : per_axis(pooling, &Axis::pad_after)) pads.push_back(pad);
  Operator windowed;
  windowed.lists = {{"kernel_shape", per_axis(pooling, &Axis::window)},
                    {"strides", per_axis(pooling, &Axis::stride)},
                    {"pads", pads}};
  if (is_dilated(pooling))
    windowed.lists.emplace_back("dilations", per_axis(pooling, &Axis::dilation));
  if (overhangs(pooling)) windowed.numbers.emplace_back("ceil_mode", 1);

  std::vector<Operator> found;
  if (max && !requantizes(pooling)) {
    windowed.in_layout = last && is_8_bit(pooling) && job.indices == nullptr;
    windowed.name = windowed.in_layout ? "NhwcMaxPool" : "MaxPool";
    windowed.domain = windowed.in_layout ? kContributed : "";
  } else if (pooling.reduction == Reduction::lp && pooling.p == static_cast<int>(pooling.p)) {
    windowed.name = "LpPool";
    windowed.numbers.emplace_back("p", pooling.p);
  } else if (pooling.reduction == Reduction::average) {
    windowed.name = "AveragePool";
    windowed.numbers.emplace_back("count_include_pad", !ignores_padding(pooling));
    if (is_8_bit(pooling)) {
      Operator global = {"QLinearGlobalAveragePool", kContributed};
      global.numbers = {{"channels_last", last}};
      global.constants = {"input_scale", "zero_point", "output_scale", "zero_point"};
      global.in_layout = true;
      if (is_global(pooling)) found.push_back(global);
      windowed.numbers.push_back(global.numbers[0]);
      windowed = {"QLinearAveragePool", kContributed,     windowed.lists,
                  windowed.numbers,     global.constants, true};
    }
  } else {
    return {};
  }
  found.push_back(windowed);
  if (is_global(pooling) && is_float(pooling.type) && job.indices == nullptr &&
      pooling.reduction != Reduction::lp) {
    Integers axes(pooling.rank);
    std::iota(axes.begin(), axes.end(), last ? 1 : 2);
    found.push_back({max ? "GlobalMaxPool" : "GlobalAveragePool"});
    found.push_back({max ? "ReduceMax" : "ReduceMean", "", {{"axes", axes}}, {}, {}, true});
  }
  return found;
}

void add_node(Ort::Graph& graph, const Operator& op, const std::string& input,
              const std::vector<std::string>& outputs) {
  std::vector<Ort::OpAttr> attributes;
  attributes.reserve(op.lists.size() + op.numbers.size());
  for (const auto& [name, list] : op.lists) {
    attributes.emplace_back(name, list.data(), static_cast<int>(list.size()), ORT_OP_ATTR_INTS);
  }
  for (const auto& [name, number] : op.numbers) {
    attributes.emplace_back(name, &number, 1, ORT_OP_ATTR_INT);
  }
  std::vector<std::string> inputs = op.constants;
  inputs.insert(inputs.begin(), input);
  Ort::Node node(op.name, op.domain, outputs[0], inputs, outputs, attributes);
  graph.AddNode(node);
}

template <typename T>
void add_constant(Ort::Graph& graph, const char* name, Type type, T number) {
  Ort::Value value =
      Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), nullptr, 0, element_type(type));
  *value.GetTensorMutableData<T>() = number;
  graph.AddInitializer(name, value, false);
}

/// Moves the channels from last to first, or back.
Operator transpose(int rank, bool to_first) {
  Integers order(rank + 2);
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, to_first ? order.end() - 1 : order.begin() + 2, order.end());
  return {"Transpose", "", {{"perm", order}}};
}

struct Port {
  const char* name;
  Type type;
  Integers shape;
  void* data;
  size_t bytes;
};

/// The input, then the outputs. Indices stay channels first: that only spares the peer some work.
std::vector<Port> ports(const Job& job) {
  const Pooling& p = job.pooling;
  std::vector<Port> list = {
      {"x", p.type, dimensions(p, &Axis::size, p.layout), job.input, job.input_bytes()},
      {"y", p.type, dimensions(p, &Axis::output_size, p.layout), job.output, job.output_bytes()}};
  if (job.indices != nullptr) {
    list.push_back({"indices", Type::s64, dimensions(p, &Axis::output_size, Layout::channels_first),
                    job.indices, job.index_bytes()});
  }
  return list;
}

Ort::Model model_of(const Job& job, const Operator& op) {
  const Pooling& pooling = job.pooling;
  Ort::Graph graph;
  std::vector<Ort::ValueInfo> inputs;
  std::vector<Ort::ValueInfo> outputs;
  for (const Port& port : ports(job)) {
    const Ort::TensorTypeAndShapeInfo tensor(element_type(port.type), port.shape);
    (inputs.empty() ? inputs : outputs)
        .emplace_back(port.name, Ort::TypeInfo::CreateTensorInfo(tensor.GetConst()).GetConst());
  }
  graph.SetInputs(inputs);
  graph.SetOutputs(outputs);
  if (!op.constants.empty()) {
    add_constant(graph, "input_scale", Type::f32, pooling.input.scale);
    add_constant(graph, "output_scale", Type::f32, pooling.output.scale);
    add_constant<uint8_t>(graph, "zero_point", pooling.type, 0);
  }
  const bool transposes = pooling.layout == Layout::channels_last && !op.in_layout;
  std::vector<std::string> results = {transposes ? "pooled" : "y"};
  if (job.indices != nullptr) results.emplace_back("indices");
  if (transposes) add_node(graph, transpose(pooling.rank, true), "x", {"planes"});
  add_node(graph, op, transposes ? "planes" : "x", results);
  if (transposes) add_node(graph, transpose(pooling.rank, false), "pooled", {"y"});

  // AveragePool has dilation from opset 19, where it also loses its vector kernels.
  Ort::Model model(
      {{"", is_dilated(pooling) && op.name == "AveragePool" ? 19 : 17}, {kContributed, 1}});
  model.AddGraph(graph);
  return model;
}

struct Bound {
  Ort::Session session;
  Ort::IoBinding binding;
  Ort::RunOptions options;

  Bound(const Ort::Env& environment, const Ort::Model& model, const Ort::SessionOptions& settings)
      : session(environment, model, settings), binding(session) {}
};

Setup bind(const Job& job, const Operator& op, bool blocked) {
  static const Ort::Env environment(ORT_LOGGING_LEVEL_FATAL);
  Ort::SessionOptions settings;
  settings.SetIntraOpNumThreads(job.threads);
  settings.SetGraphOptimizationLevel(blocked ? ORT_ENABLE_ALL : ORT_ENABLE_EXTENDED);
  const auto bound = std::make_shared<Bound>(environment, model_of(job, op), settings);
  const Ort::MemoryInfo host = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  for (const Port& port : ports(job)) {
    const Ort::Value value = Ort::Value::CreateTensor(
        host, port.data, port.bytes, port.shape.data(), port.shape.size(), element_type(port.type));
    if (port.data == job.input) {
      bound->binding.BindInput(port.name, value);
    } else {
      bound->binding.BindOutput(port.name, value);
    }
  }
  Setup setup = {op.name + (blocked ? ", blocked" : ""),
                 [bound] { bound->session.Run(bound->options, bound->binding); }};
  setup.run();  // Some layers are refused only here.
  return setup;
}

Setups set_up(const Job& job) {
  if (is_adaptive(job.pooling) || clamps(job.pooling)) return {};
  Setups setups;
  for (const Operator& op : operators(job)) {
    try {
      setups.push_back(bind(job, op, false));
      if (job.pooling.type == Type::f32 && !op.in_layout) setups.push_back(bind(job, op, true));
    } catch (const Ort::Exception&) {
      continue;  // It has no kernel for this type or these attributes.
    }
  }
  return setups;
}

}  // namespace
}  // namespace nnpool::bench

void nnpool_bench_peer(nnpool::bench::Peer& peer) {
  peer = {Ort::GetVersionString(), nnpool::bench::set_up};
}
