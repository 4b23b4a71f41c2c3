// Averages of up to `kMostTaps` bytes that round half away or truncate, all in 16-bit lanes.
#ifndef NNPOOL_CPU_VECTOR_BYTE_AVERAGES_H_
#define NNPOOL_CPU_VECTOR_BYTE_AVERAGES_H_

#include "cpu/byte_divisors.h"
#include "cpu/vector/byte_totals.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// Divides sums of `T` by their counts.
template <typename T>
class ByteDivision {
  using Words = Vector<int16_t>;

 public:
  HWY_INLINE ByteDivision() = default;

  HWY_INLINE ByteDivision(Rounding rounding, Index counted) {
    const ByteDivisor& by = kByteDivisors[counted];
    one_step_ = rounding == Rounding::half_away &&
                (std::is_signed_v<T> ? by.rounds_signed : by.rounds_unsigned);
    const auto n = static_cast<int>(larger<Index>(counted, 1));
    multiplier_ = splat<int16_t>(one_step_ ? by.multiplier : UINT16_MAX / n);
    set_counts(rounding, splat<int16_t>(n));
  }

  HWY_INLINE ByteDivision(Rounding rounding, Words counted) : one_step_(false) {
    const Words n = hn::Max(counted, splat<int16_t>(1));
    const Tag<int32_t> pairs;
    const auto inverse = [&](Vector<int32_t> each) NNPOOL_INLINE_LAMBDA {
      return to_int32(Tag<float>(),
                      hn::Div(splat<float>(UINT16_MAX), hn::ConvertTo(Tag<float>(), each)));
    };
    const Vector<int32_t> both = hn::BitCast(pairs, n);
    multiplier_ =
        hn::BitCast(Tag<int16_t>(), hn::Or(inverse(hn::And(both, splat<int32_t>(UINT16_MAX))),
                                           hn::ShiftLeft<16>(inverse(hn::ShiftRight<16>(both)))));
    set_counts(rounding, n);
  }

  /// Whether `ByteDivisor` applies, and so `in_one_step` instead of `in_two_steps`.
  [[nodiscard]] HWY_INLINE bool takes_one_step() const { return one_step_; }
  [[nodiscard]] HWY_INLINE Words in_one_step(Words sum) const {
    return hn::MulFixedPoint15(sum, multiplier_);
  }

  /// The product is at most one too small, since a sum is below 2^15.
  [[nodiscard]] HWY_INLINE Words in_two_steps(Words sum) const {
    const Tag<int16_t> d;
    const Tag<uint16_t> du;
    const Words biased = hn::Add(std::is_signed_v<T> ? hn::Abs(sum) : sum, bias_);
    const Words near =
        hn::BitCast(d, hn::MulHigh(hn::BitCast(du, biased), hn::BitCast(du, multiplier_)));
    const Words rest = hn::Sub(biased, hn::Mul(near, counted_));
    const Words magnitude = hn::Sub(near, hn::VecFromMask(d, hn::Gt(rest, most_rest_)));
    return std::is_signed_v<T> ? with_sign_of<int16_t>(magnitude, sum) : magnitude;
  }

 private:
  HWY_INLINE void set_counts(Rounding rounding, Words counted) {
    counted_ = counted;
    most_rest_ = hn::Sub(counted, splat<int16_t>(1));
    bias_ = rounding == Rounding::half_away ? hn::ShiftRight<1>(counted) : splat<int16_t>(0);
  }

  Words multiplier_;
  Words counted_;
  Words most_rest_;
  Words bias_;
  bool one_step_;
};

template <typename T>
struct ByteScale {
  /// What makes a total the sum of the stored values, counted padding and all.
  Vector<int16_t> offset;
  ByteDivision<T> division;
};

/// The finish of `ByteFold`.
template <typename T>
class ByteAverageFinish {
  using Fold = ByteFold<T>;

 public:
  static constexpr Index kOutputBytes = 1;

  HWY_INLINE explicit ByteAverageFinish(const Context& context)
      : clamp_(*context.constants), pooling_(context.constants->pooling) {}

  [[nodiscard]] HWY_INLINE ByteScale<T> prepare(Index counted, Index cells) const {
    const Index padding = (counted - cells) * pooling_.input.zero_point;
    return {splat<int16_t>(padding - cells * Fold::kBias), {pooling_.rounding, counted}};
  }

  HWY_INLINE void store(typename Fold::Value sum, const ByteScale<T>& scale, uint8_t* to) const {
    Vector<int16_t> even = hn::Add(Fold::even(sum), scale.offset);
    Vector<int16_t> odd = hn::Add(Fold::odd(sum), scale.offset);
    if (HWY_LIKELY(scale.division.takes_one_step())) {
      even = scale.division.in_one_step(even);
      odd = scale.division.in_one_step(odd);
    } else {
      even = scale.division.in_two_steps(even);
      odd = scale.division.in_two_steps(odd);
    }
    if (std::is_signed_v<T>) even = hn::And(even, splat<int16_t>(0xFF));
    const auto bytes = hn::Or(even, hn::ShiftLeft<8>(odd));
    NNPOOL_TARGET::store(clamp_(hn::BitCast(Tag<T>(), bytes)), Tag<T>(), to);
  }

 private:
  Clamp<T> clamp_;
  const Pooling& pooling_;
};

/// Bytes less the zero point, each in a lane of its own.
template <typename T>
class WordFold : public Adding<int16_t> {
 public:
  static constexpr Index kCellBytes = 1;

  HWY_INLINE explicit WordFold(const Context& context)
      : zero_point_(splat<int16_t>(context.constants->pooling.input.zero_point)) {}

  HWY_INLINE Value load(const uint8_t* cells) const {
    const Tag<int16_t> d;
    return hn::Sub(hn::PromoteTo(d, NNPOOL_TARGET::load(hn::Rebind<T, Tag<int16_t>>(), cells)),
                   zero_point_);
  }

 private:
  Value zero_point_;
};

/// The finish of `WordFold`.
template <typename T>
class WordAverageFinish {
 public:
  static constexpr Index kOutputBytes = 1;

  HWY_INLINE explicit WordAverageFinish(const Context& context)
      : clamp_(*context.constants), pooling_(context.constants->pooling) {}

  [[nodiscard]] HWY_INLINE ByteScale<T> prepare(Index counted) const {
    return {splat<int16_t>(counted * pooling_.input.zero_point), {pooling_.rounding, counted}};
  }
  [[nodiscard]] HWY_INLINE ByteScale<T> prepare(Vector<int16_t> counted) const {
    return {hn::Mul(counted, splat<int16_t>(pooling_.input.zero_point)),
            {pooling_.rounding, counted}};
  }

  HWY_INLINE void store(Vector<int16_t> total, const ByteScale<T>& scale, uint8_t* to) const {
    const hn::Rebind<T, Tag<int16_t>> bytes;
    const Vector<int16_t> sum = hn::Add(total, scale.offset);
    const ByteDivision<T>& by = scale.division;
    const Vector<int16_t> mean = by.takes_one_step() ? by.in_one_step(sum) : by.in_two_steps(sum);
    NNPOOL_TARGET::store(hn::DemoteTo(bytes, clamp_(mean)), bytes, to);
  }

 private:
  Clamp<int16_t> clamp_;
  const Pooling& pooling_;
};

/// Finishes the totals of `WordFold` by any rule, as several vectors of `Real`.
template <class Finish, typename Real>
class WordsAs {
  static constexpr Index kParts = sizeof(Real) / sizeof(int16_t);

 public:
  static constexpr Index kOutputBytes = Finish::kOutputBytes;
  struct Scale {
    typename Finish::Scale parts[kParts];
  };

  HWY_INLINE explicit WordsAs(const Context& context) : finish_(context) {}

  [[nodiscard]] HWY_INLINE Scale prepare(Index counted) const {
    Scale scale;
    std::fill_n(scale.parts, kParts, finish_.prepare(counted));
    return scale;
  }
  [[nodiscard]] HWY_INLINE Scale prepare(Vector<int16_t> counted) const {
    Scale scale;
    for (Index i = 0; i < kParts; ++i) scale.parts[i] = finish_.prepare(part_of(counted, i));
    return scale;
  }

  HWY_INLINE void store(Vector<int16_t> total, const Scale& scale, uint8_t* to) const {
    for (Index i = 0; i < kParts; ++i) {
      finish_.store(part_of(total, i), scale.parts[i], to + i * kLanesOf<Real> * kOutputBytes);
    }
  }

 private:
  static HWY_INLINE Vector<Real> part_of(const Vector<int16_t>& words, Index part) {
    const auto* const bytes = reinterpret_cast<const uint8_t*>(&words);
    return load_real<int16_t>(Tag<Real>(), bytes + part * sizeof words / kParts);
  }

  Finish finish_;
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_BYTE_AVERAGES_H_
