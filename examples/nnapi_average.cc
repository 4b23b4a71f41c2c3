// The NNAPI drop-in, on the CPU: the 3x3 average of 1 to 9.
#include <nnpool/nnapi.h>

#include <cstdio>

namespace nnapi = nnpool::nnapi;

int main() {
  const float input[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  const nnapi::Shape from = {nnapi::OperandType::TENSOR_FLOAT32, {1, 3, 3, 1}};
  const nnapi::Shape to = {nnapi::OperandType::TENSOR_FLOAT32, {1, 1, 1, 1}};
  const int pad = 0;
  const int stride = 1;
  const int filter = 3;
  float mean = 0;
  if (!nnapi::averagePoolFloat32(input, from, pad, pad, pad, pad, stride, stride, filter, filter,
                                 nnapi::FUSED_NONE, &mean, to)) {
    std::fprintf(stderr, "%s\n", nnapi::lastError());
    return 1;
  }
  std::printf("%g ", mean);  // 5
}
