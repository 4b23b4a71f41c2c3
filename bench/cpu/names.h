// How types, layouts and reductions are spelled on the command line and in the results.
#ifndef NNPOOL_BENCH_CPU_NAMES_H_
#define NNPOOL_BENCH_CPU_NAMES_H_

#include "nnpool/pooling.h"

namespace nnpool::bench {

// In the order of their enumerations.
inline constexpr const char* kTypeNames[] = {"f32", "f16", "bf16", "f64", "u8", "s8", "s16"};
inline constexpr const char* kLayoutNames[] = {"nhwc", "nchw"};
inline constexpr const char* kReductionNames[] = {"max", "min", "average", "sum", "l2", "lp"};

constexpr const char* name_of(Type type) { return kTypeNames[static_cast<int>(type)]; }
constexpr const char* name_of(Layout layout) { return kLayoutNames[static_cast<int>(layout)]; }
constexpr const char* name_of(Reduction reduction) {
  return kReductionNames[static_cast<int>(reduction)];
}

struct Form {
  Type type;
  Layout layout;
};

/// The columns of the headline.
inline constexpr Form kHeadlineForms[] = {{Type::f32, Layout::channels_last},
                                          {Type::f32, Layout::channels_first},
                                          {Type::s8, Layout::channels_last},
                                          {Type::f16, Layout::channels_last},
                                          {Type::bf16, Layout::channels_last}};

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_NAMES_H_
