#include "tensors.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <type_traits>

#include "core/float16.h"
#include "core/geometry.h"

namespace nnpool::bench {
namespace {

constexpr size_t kPage = 4096;

/// Calls `visit` with `data` as a pointer to its elements.
template <typename Visit>
auto with_elements(Type type, void* data, Visit visit) {
  switch (type) {
    case Type::f32: return visit(static_cast<float*>(data));
    case Type::f16: return visit(static_cast<Float16*>(data));
    case Type::bf16: return visit(static_cast<BFloat16*>(data));
    case Type::f64: return visit(static_cast<double*>(data));
    case Type::u8: return visit(static_cast<uint8_t*>(data));
    case Type::s8: return visit(static_cast<int8_t*>(data));
    case Type::s16: return visit(static_cast<int16_t*>(data));
    default: return visit(static_cast<int32_t*>(data));
  }
}

/// Integers take their whole range. Floats are uniform in [-0.5, 1.5): both signs occur, and an
/// average is far enough from zero for a wrong divisor to show.
template <typename T>
void fill(T* elements, Index count) {
  std::mt19937 random(1);
  std::generate_n(elements, count, [&] {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(random());
    } else {
      return T(static_cast<float>(random() >> 8) * 0x1p-23F - 0.5F);
    }
  });
}

template <typename T>
double real(T value) {
  return static_cast<std::conditional_t<std::is_class_v<T>, float, T>>(value);
}

/// A result may differ from the reference's by `absolute + relative * |reference|`.
struct Allowance {
  double absolute = 0;
  double relative = 0;
};

Allowance allowance(const Pooling& pooling, Tolerance tolerance) {
  const bool peer = tolerance == Tolerance::peer;
  if (is_extreme(pooling.reduction) && !requantizes(pooling)) return {};
  if (!is_float(pooling.type)) return {peer ? 1.0 : 0.0, 0};
  const double magnitude =
      pooling.reduction == Reduction::sum ? static_cast<double>(most_cells(pooling)) : 1;
  if (size_of(pooling.type) > 2) return {(peer ? 1e-3 : 1e-5) * magnitude, 1e-5};
  const double last_place = pooling.type == Type::f16 ? 0x1p-10 : 0x1p-7;
  return {(peer ? 1e-2 : 1e-5) * magnitude, last_place};
}

}  // namespace

Setup plan_setup(const Job& job, Backend backend) {
  Execution execution;
  execution.threads = job.threads;
  execution.backend = backend;
  const Plan plan(job.pooling, execution);
  const ConstBuffer input(job.input, job.input_bytes());
  const Buffer output(job.output, job.output_bytes());
  const Buffer indices(static_cast<void*>(job.indices), job.index_bytes());
  return {std::string(plan.kernel()) + ", " + plan.instruction_set(),
          [=] { plan.run(input, output, indices); }};
}

Tensors::Memory Tensors::allocate(size_t bytes) {
  // At least one spare page: XNNPACK reads a little past its input.
  const size_t size = (bytes / kPage + 2) * kPage;
  Memory memory(static_cast<uint8_t*>(std::aligned_alloc(kPage, size)), &std::free);
  if (!memory) throw std::bad_alloc();
  std::memset(memory.get(), 0, size);
  return memory;
}

Tensors::Tensors(const Pooling& pooling)
    : job_{pooling},
      input_(allocate(job_.input_bytes())),
      output_(allocate(job_.output_bytes())),
      indices_(allocate(job_.index_bytes())) {
  job_.input = input_.get();
  job_.output = output_.get();
  if (job_.index_bytes() != 0) job_.indices = reinterpret_cast<int64_t*>(indices_.get());
  with_elements(pooling.type, job_.input, [&](auto* input) { fill(input, input_count(pooling)); });
}

Job Tensors::job(int threads) const {
  Job job = job_;
  job.threads = threads;
  return job;
}

bool Tensors::gives_reference(const Setup& setup, Tolerance tolerance) {
  const Pooling& pooling = job_.pooling;
  if (expected_.empty()) {
    expected_.resize(job_.output_bytes());
    expected_indices_.resize(job_.index_bytes() / sizeof(int64_t));
    const Job reference = {pooling, job_.input, expected_.data(), expected_indices_.data()};
    plan_setup(reference, Backend::reference).run();
  }
  std::transform(expected_.begin(), expected_.end(), output_.get(), std::bit_not<>());
  std::memset(indices_.get(), 0xFF, job_.index_bytes());
  setup.run();
  if (setup.collect) setup.collect();

  // Each peer numbers its indices in its own way, so only its values are compared.
  if (tolerance == Tolerance::promised &&
      !std::equal(expected_indices_.begin(), expected_indices_.end(), job_.indices)) {
    return false;
  }
  if (std::equal(expected_.begin(), expected_.end(), output_.get())) return true;
  const Allowance allowed = allowance(pooling, tolerance);
  return with_elements(output_type(pooling), job_.output, [&](auto* output) {
    const auto* expected = reinterpret_cast<decltype(output)>(expected_.data());
    return std::equal(output, output + output_count(pooling), expected, [&](auto got, auto want) {
      return std::abs(real(got) - real(want)) <=
             allowed.absolute + allowed.relative * std::abs(real(want));
    });
  });
}

}  // namespace nnpool::bench
