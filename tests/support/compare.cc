#include "support/compare.h"

#include <cmath>
#include <sstream>
#include <vector>

#include "core/numbers.h"
#include "reference/reference.h"
#include "support/tensors.h"

namespace nnpool::testing {
namespace {

std::string report(const Pooling& pooling, const char* what, Index at, double got, double wanted) {
  std::ostringstream text;
  text.precision(17);
  text << what << ' ' << at << " is " << got << ", not " << wanted << ": " << describe(pooling);
  return text.str();
}

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

double rounded_to(Type type, double value) {
  double stored = 0;
  set_element(type, &stored, 0, value);
  return element(type, &stored, 0);
}

std::string exact_mismatch(const Pooling& pooling, const void* input, const void* output,
                           const void* indices) {
  Bytes wanted(output_bytes(pooling));
  Bytes wanted_indices(indices_bytes(pooling));
  reference::pool(pooling, input, wanted.data(), wanted_indices.data());
  const Type type = output_type(pooling);
  for (Index at = 0; at < output_count(pooling); ++at) {
    const double got = element(type, output, at);
    const double value = element(type, wanted.data(), at);
    if (!same(got, value)) return report(pooling, "output", at, got, value);
    if (wanted_indices.empty()) continue;
    const double got_index = element(Type::s64, indices, at);
    const double index = element(Type::s64, wanted_indices.data(), at);
    if (got_index != index) return report(pooling, "index", at, got_index, index);
  }
  return "";
}

std::string float_mismatch(const Pooling& pooling, const void* input, const void* output) {
  Pooling wide = pooling;
  wide.type = Type::f64;
  wide.float_clamp = {-kInfinity, kInfinity};
  std::vector<double> cells(input_count(pooling));
  Index next = 0;
  for (double& cell : cells) cell = element(pooling.type, input, next++);
  std::vector<double> exact(output_count(pooling));
  reference::pool(wide, cells.data(), exact.data());
  for (double& cell : cells) cell = std::abs(cell);
  std::vector<double> magnitude(exact.size());
  reference::pool(wide, cells.data(), magnitude.data());

  const auto stored = [&](double value) {
    return rounded_to(pooling.type, clamped(value, pooling.float_clamp));
  };
  for (Index at = 0; at < output_count(pooling); ++at) {
    const double got = element(pooling.type, output, at);
    const double slack = std::isfinite(exact[at]) ? 1e-5 * magnitude[at] : 0;
    const bool near = got >= stored(exact[at] - slack) && got <= stored(exact[at] + slack);
    if (!near && !same(got, exact[at])) return report(pooling, "output", at, got, exact[at]);
  }
  return "";
}

}  // namespace

std::string mismatch(const Pooling& pooling, const void* input, const void* output,
                     const void* indices) {
  return is_float(pooling.type) && !is_extreme(pooling.reduction)
             ? float_mismatch(pooling, input, output)
             : exact_mismatch(pooling, input, output, indices);
}

}  // namespace nnpool::testing
