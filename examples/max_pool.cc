// The smallest use of the C++ API: 2x2 max pooling of one 4x4 image.
#include <nnpool/nnpool.h>

#include <cstdio>
#include <vector>

int main() {
  const std::vector<float> input = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};

  nnpool::Options options;
  options.reduction = nnpool::Reduction::max;
  options.kernel = 2;
  const nnpool::Plan plan({nnpool::Type::f32, "nhwc", {1, 4, 4, 1}}, options);

  std::vector<float> output(plan.output_count());
  plan.run(input, output);
  for (const float value : output) std::printf("%g ", value);  // 6 8 14 16
}
