// The table of conventions, in the order of `Runtime`.
#include "conventions/convention.h"

#include "conventions/acl.h"
#include "conventions/cmsis.h"
#include "conventions/nnapi.h"
#include "conventions/nnom.h"
#include "conventions/onnx.h"
#include "conventions/tensorflow.h"
#include "conventions/tflite.h"
#include "conventions/torch.h"

namespace nnpool {

const Convention* convention_of(Runtime runtime) {
  static constexpr Convention kRows[] = {Convention{}, kTflite, kCmsis, kNnom,      kNnapi,
                                         kAcl,         kOnnx,   kTorch, kTensorflow};
  const auto row = static_cast<size_t>(runtime);
  return row < sizeof kRows / sizeof kRows[0] ? &kRows[row] : nullptr;
}

}  // namespace nnpool
