// A layer as a .tflite model, spelled as a converter would spell it.
#ifndef NNPOOL_BENCH_CPU_PEERS_LITERT_MODEL_H_
#define NNPOOL_BENCH_CPU_PEERS_LITERT_MODEL_H_

#include "spelling.h"

namespace nnpool::bench {

struct LiteModel {
  std::string name;
  std::vector<uint8_t> bytes;
};

/// The models that can do a 2-D, channels-last layer: none, its pooling operator (after a pad,
/// unless the padding is SAME or VALID), and for a global layer a reduction too.
std::vector<LiteModel> lite_models(const Pooling& pooling);

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_PEERS_LITERT_MODEL_H_
