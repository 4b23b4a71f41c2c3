// oneDNN: the inference primitive, with its scratchpad allocated and its arguments gathered
// beforehand. Channels first also runs between reorders to and from a blocked or channels-last
// layout, and a global layer also as a reduction.
#include <omp.h>

#include <oneapi/dnnl/dnnl.hpp>

#include "spelling.h"

namespace nnpool::bench {
namespace {

using dnnl::algorithm;
using dnnl::memory;

memory::data_type data_type(Type type) {
  switch (type) {
    case Type::f32: return memory::data_type::f32;
    case Type::f16: return memory::data_type::f16;
    case Type::bf16: return memory::data_type::bf16;
    case Type::u8: return memory::data_type::u8;
    case Type::s8: return memory::data_type::s8;
    default: return memory::data_type::undef;
  }
}

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

memory::desc describe(const Pooling& pooling, Index Axis::*size, memory::format_tag layout) {
  return {dimensions(pooling, size, Layout::channels_first), data_type(pooling.type), layout};
}

dnnl::primitive_attr attributes(const Pooling& pooling) {
  dnnl::post_ops after;
  if (requantizes(pooling)) {
    after.append_eltwise(algorithm::eltwise_linear, pooling.input.scale / pooling.output.scale, 0);
  }
  if (clamps(pooling)) {
    after.append_eltwise(algorithm::eltwise_clip, static_cast<float>(pooling.float_clamp.low),
                         static_cast<float>(pooling.float_clamp.high));
  }
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_post_ops(after);
  return attributes;
}

/// A primitive with its arguments.
class Step {
 public:
  Step(const dnnl::primitive_desc_base& description, const memory& from, const memory& to)
      : primitive_(description.get()),
        stream_(engine()),
        tensors_{from, to, {description.scratchpad_desc(), engine()}},
        arguments_{{DNNL_ARG_SRC, from.get()},
                   {DNNL_ARG_DST, to.get()},
                   {DNNL_ARG_SCRATCHPAD, tensors_[2].get()}} {}

  void operator()() const {
    dnnl_primitive_execute(primitive_.get(), stream_.get(), 3, arguments_);
  }

 private:
  dnnl::primitive primitive_;
  dnnl::stream stream_;
  memory tensors_[3];
  dnnl_exec_arg_t arguments_[3];
};

Step reorder(const memory& from, const memory& to) {
  return {dnnl::reorder::primitive_desc(from, to), from, to};
}

/// Adds nothing for an empty description, which is how oneDNN says that it has no kernel.
void add(const dnnl::primitive_desc& description, const memory& input, const memory& output,
         Setups& setups) {
  if (!description) return;
  const std::string name = description.impl_info_str();
  if (description.src_desc() == input.get_desc()) {
    setups.push_back({name, Step(description, input, output)});
  } else if (name.rfind("jit", 0) == 0) {
    const memory from(description.src_desc(), engine());
    const memory to(description.dst_desc(), engine());
    const std::vector<Step> steps = {
        reorder(input, from), {description, from, to}, reorder(to, output)};
    setups.push_back({name + " between reorders", [steps] {
                        for (const Step& step : steps) step();
                      }});
  }
}

/// The layouts worth pooling in: the job's, and for channels first those with faster kernels.
std::vector<memory::format_tag> layouts(const Pooling& pooling) {
  using Tag = memory::format_tag;
  constexpr Tag kByRank[][4] = {{Tag::ncw, Tag::nwc, Tag::nCw8c, Tag::nCw16c},
                                {Tag::nchw, Tag::nhwc, Tag::nChw8c, Tag::nChw16c},
                                {Tag::ncdhw, Tag::ndhwc, Tag::nCdhw8c, Tag::nCdhw16c}};
  const Tag* tags = kByRank[pooling.rank - 1];
  if (pooling.layout == Layout::channels_last) return {tags[1]};
  return {tags, tags + 4};
}

/// No algorithm if oneDNN has neither of the layer's divisors.
algorithm pooling_algorithm(const Pooling& pooling) {
  if (pooling.reduction == Reduction::max) return algorithm::pooling_max;
  if (pooling.reduction != Reduction::average) return algorithm::undef;
  if (divides_by_window(pooling)) return algorithm::pooling_avg_include_padding;
  return ignores_padding(pooling) ? algorithm::pooling_avg_exclude_padding : algorithm::undef;
}

Setups set_up(const Job& job) {
  const Pooling& pooling = job.pooling;
  const algorithm kind = pooling_algorithm(pooling);
  if (kind == algorithm::undef || job.indices != nullptr || is_adaptive(pooling) ||
      data_type(pooling.type) == memory::data_type::undef) {
    return {};
  }
  omp_set_num_threads(job.threads);
  const std::vector<memory::format_tag> tags = layouts(pooling);
  const memory input(describe(pooling, &Axis::size, tags[0]), engine(), job.input);
  const memory output(describe(pooling, &Axis::output_size, tags[0]), engine(), job.output);

  Setups setups;
  for (const memory::format_tag tag : tags) {
    add(dnnl::pooling_forward::primitive_desc(
            engine(), dnnl::prop_kind::forward_inference, kind, describe(pooling, &Axis::size, tag),
            describe(pooling, &Axis::output_size, tag), per_axis(pooling, &Axis::stride),
            per_axis(pooling, &Axis::window),
            per_axis(pooling, [](const Axis& axis) { return axis.dilation - 1; }),
            per_axis(pooling, &Axis::pad_before), per_axis(pooling, implied_pad_after),
            attributes(pooling), true),
        input, output, setups);
  }
  if (is_global(pooling)) {
    const bool max = pooling.reduction == Reduction::max;
    add(dnnl::reduction::primitive_desc(
            engine(), max ? algorithm::reduction_max : algorithm::reduction_mean, input.get_desc(),
            output.get_desc(), 0, 0, attributes(pooling), true),
        input, output, setups);
  }
  return setups;
}

}  // namespace
}  // namespace nnpool::bench

void nnpool_bench_peer(nnpool::bench::Peer& peer) {
  const dnnl::version_t& version = *dnnl::version();
  peer = {std::to_string(version.major) + "." + std::to_string(version.minor) + "." +
              std::to_string(version.patch),
          nnpool::bench::set_up};
}
