// Each set-up folds the input together with XOR and stores the running value, so the compiler can
// drop no load. It uses the compiler's own vectors, and so shares no code with the kernels.
#include "floor.h"

#include <algorithm>

namespace nnpool::bench {
namespace {

/// Work is counted in blocks of two cache lines. A tensor's spare room holds its last one.
constexpr size_t kBlock = 128;
/// How many bytes ahead the set-ups that prefetch do so.
constexpr size_t kAhead = 1024;

struct Blocks {
  uint8_t* data;
  size_t count;

  [[nodiscard]] Blocks part(size_t index, size_t parts) const {
    const size_t first = count * index / parts;
    return {data + first * kBlock, count * (index + 1) / parts - first};
  }
};

Blocks blocks_of(void* data, size_t bytes) {
  return {static_cast<uint8_t*>(data), (bytes + kBlock - 1) / kBlock};
}

struct Order {
  const char* name;
  /// The output is written in pieces of this many blocks, each after its share of the input.
  size_t piece;
  /// The input is read as this many parts, side by side: 1, 2 or 8.
  int streams;
  bool prefetch;
};

constexpr size_t kWhole = size_t{1} << 40;
constexpr Order kOrders[] = {{"read, then write", kWhole, 1, false},  {"interleaved", 2, 1, false},
                             {"interleaved, prefetched", 2, 1, true}, {"2 streams", 2, 2, false},
                             {"2 streams, prefetched", 2, 2, true},   {"8 streams", 8, 8, false},
                             {"8 streams, prefetched", 8, 8, true}};

template <size_t kBytes>
struct Mover {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the size from an alias in a template.
  typedef uint64_t Vector __attribute__((vector_size(kBytes), may_alias));
  static constexpr size_t kVectors = kBlock / kBytes;

  Vector sums[kVectors] = {};

  template <bool kPrefetch>
  [[gnu::always_inline]] void read(const uint8_t* block) {
    if (kPrefetch) prefetch(block);
#pragma GCC unroll 8
    for (size_t v = 0; v < kVectors; ++v) sums[v] ^= reinterpret_cast<const Vector*>(block)[v];
  }

  template <bool kPrefetch>
  [[gnu::always_inline]] void write(uint8_t* block) const {
    if (kPrefetch) prefetch(block);
#pragma GCC unroll 8
    for (size_t v = 0; v < kVectors; ++v) reinterpret_cast<Vector*>(block)[v] = sums[v];
  }

  [[gnu::always_inline]] static void prefetch(const uint8_t* block) {
    __builtin_prefetch(block + kAhead);
    __builtin_prefetch(block + kAhead + kBlock / 2);
  }

  template <size_t kStreams, bool kPrefetch>
  [[gnu::always_inline]] void move(Blocks input, Blocks output, size_t piece) {
    const size_t steps = input.count / kStreams;
    for (size_t i = steps * kStreams; i < input.count; ++i) read<false>(input.data + i * kBlock);
    const size_t pieces = (output.count + piece - 1) / piece;
    const size_t share = (steps + pieces - 1) / pieces * kBlock;
    const size_t input_end = steps * kBlock;
    const size_t output_end = output.count * kBlock;
    for (size_t from = 0, to = 0; to < output_end;) {
      for (const size_t end = std::min(from + share, input_end); from < end; from += kBlock) {
#pragma GCC unroll 8
        for (size_t s = 0; s < kStreams; ++s) read<kPrefetch>(input.data + s * input_end + from);
      }
      for (const size_t end = std::min(to + piece * kBlock, output_end); to < end; to += kBlock) {
        write<kPrefetch>(output.data + to);
      }
    }
  }

  template <bool kPrefetch>
  [[gnu::always_inline]] void move_streams(Blocks input, Blocks output, const Order& order) {
    if (order.streams == 8) return move<8, kPrefetch>(input, output, order.piece);
    if (order.streams == 2) return move<2, kPrefetch>(input, output, order.piece);
    move<1, kPrefetch>(input, output, order.piece);
  }

  [[gnu::always_inline]] void move(Blocks input, Blocks output, const Order& order) {
    if (order.prefetch) return move_streams<true>(input, output, order);
    move_streams<false>(input, output, order);
  }
};

using Move = void (*)(Blocks input, Blocks output, const Order& order);

void move_16(Blocks input, Blocks output, const Order& order) {
  Mover<16>().move(input, output, order);
}

#ifdef __x86_64__
[[gnu::target("avx2")]] void move_32(Blocks input, Blocks output, const Order& order) {
  Mover<32>().move(input, output, order);
}

[[gnu::target("avx512f")]] void move_64(Blocks input, Blocks output, const Order& order) {
  Mover<64>().move(input, output, order);
}

Move widest_move(bool avx2_at_most) {
  if (!avx2_at_most && __builtin_cpu_supports("avx512f")) return move_64;
  return __builtin_cpu_supports("avx2") ? move_32 : move_16;
}
#else
Move widest_move(bool /*avx2_at_most*/) { return move_16; }
#endif

}  // namespace

Setups floor_setups(const Job& job, bool avx2_at_most) {
  const Move move = widest_move(avx2_at_most);
  const Blocks input = blocks_of(job.input, job.input_bytes());
  const Blocks output = blocks_of(job.output, job.output_bytes());
  const Blocks indices = blocks_of(job.indices, job.index_bytes());
  const int parts = job.threads;
  Setups setups;
  for (const Order& order : kOrders) {
    const auto move_part = [=](size_t index, size_t count) {
      // A part of a small output can be empty, and its share of the input must still be read.
      alignas(kBlock) uint8_t spare[kBlock];
      const Blocks part = output.part(index, count);
      move(input.part(index, count), part.count == 0 ? Blocks{spare, 1} : part, order);
      if (indices.part(index, count).count != 0) move({}, indices.part(index, count), order);
    };
    setups.push_back({order.name, [=] {
                        if (parts == 1) return move_part(0, 1);
#pragma omp parallel for schedule(static) num_threads(parts)
                        for (int i = 0; i < parts; ++i) move_part(i, parts);
                      }});
  }
  return setups;
}

}  // namespace nnpool::bench
