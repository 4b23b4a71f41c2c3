// Inputs on which an embedded runtime's own kernel goes wrong. A convention reproduces defined
// arithmetic, never a fault, so each gives the right value or an error. Each comment says what the
// original does.
#include "api/layer.h"

namespace nnpool::testing {
namespace {

constexpr Reduction kMax = Reduction::max;
constexpr Reduction kAverage = Reduction::average;

Tensor image(Type type, Index height, Index width) { return {type, "hwc", {height, width, 1}}; }

/// Two outputs of one cell each, of which the first lies wholly in the padding.
Layer empty_first_window(Reduction reduction, Runtime like) {
  return Layer(image(Type::s8, 1, 1), reduction, 1, like)
      .with(&Options::padding, Padding::sides({0, 1}, 0));
}

Layer q7(const Layer& layer) { return layer.with(&Options::rounding, Rounding::truncate); }

TEST(CmsisFaults, FloatMaxStaysInsideAPaddedRow) {  // It reads past the end.
  const Layer layer(image(Type::f32, 1, 3), kMax, {1, 2}, Runtime::cmsis);
  EXPECT_TRUE(gives(layer.with(&Options::padding, Padding::same_upper), {1, 2, 3}, {2, 3}));
}

TEST(CmsisFaults, FloatAverageKeepsNan) {  // Its clamp turns NaN into a bound.
  const Layer layer(image(Type::f32, 1, 2), kAverage, {1, 2}, Runtime::cmsis);
  EXPECT_TRUE(gives(layer, {NAN, 1}, {NAN}));
  EXPECT_TRUE(gives(layer.with(&Options::clamp, {-3e38, 3e38}), {NAN, 1}, {NAN}));
}

TEST(CmsisFaults, FloatAverageDivides) {  // Helium multiplies by 1/3, and gives 1.6666667.
  const Layer layer(image(Type::f32, 1, 3), kAverage, {1, 3}, Runtime::cmsis);
  EXPECT_TRUE(gives(layer, {1, 2, 2}, {5.0F / 3}));
}

TEST(CmsisFaults, HalfAverageAddsInF32) {  // Helium and ACL stop counting at 2048, and give 0.5.
  for (const Runtime like : {Runtime::cmsis, Runtime::acl}) {
    EXPECT_TRUE(gives(Layer(image(Type::f16, 64, 64), kAverage, 64, like), {1}, {1}));
  }
}

TEST(CmsisFaults, EmptyIntegerWindowIsAnError) {  // Stale output, or a division by zero.
  EXPECT_TRUE(refuses(empty_first_window(kMax, Runtime::cmsis), "no input cell"));
  EXPECT_TRUE(refuses(empty_first_window(kAverage, Runtime::cmsis), "no input cell"));
  EXPECT_TRUE(refuses(q7(empty_first_window(kAverage, Runtime::cmsis)), "no input cell"));
}

TEST(CmsisFaults, Int16AverageDoesNotOverflow) {  // The int32 total wraps.
  for (const Runtime like : {Runtime::cmsis, Runtime::tflite}) {
    const Layer layer(image(Type::s16, 256, 257), kAverage, {256, 257}, like);
    EXPECT_TRUE(gives(layer, {32767}, {32767}));
    EXPECT_TRUE(gives(layer, {-32768}, {-32768}));
  }
}

TEST(CmsisFaults, WindowsReadTheOriginalInput) {  // The DSP build pools into its input.
  const auto layer = [](Reduction reduction) {
    return Layer(image(Type::s8, 1, 3), reduction, 3, Runtime::cmsis)
        .with(&Options::stride, 1)
        .with(&Options::padding, 1);
  };
  EXPECT_TRUE(gives(layer(kAverage), {90, 0, 0}, {45, 30, 0}));
  EXPECT_TRUE(gives(q7(layer(kAverage)), {90, 0, 0}, {45, 30, 0}));
  EXPECT_TRUE(gives(layer(kMax), {90, 0, 0}, {90, 90, 0}));
}

TEST(CmsisFaults, AverageRoundsOnce) {  // The DSP build truncates each row's mean, and gives 1.
  EXPECT_TRUE(gives(q7({image(Type::s8, 2, 2), kAverage, 2, Runtime::cmsis}), {1, 2, 2, 3}, {2}));
  EXPECT_TRUE(gives({image(Type::s8, 1, 2), kAverage, {1, 2}, Runtime::cmsis}, {1, 2}, {2}));
}

TEST(CmsisFaults, WideAverageDoesNotWrap) {  // The DSP build adds in int16, and gives -126.
  const Layer layer(image(Type::s8, 1, 259), kAverage, {1, 259}, Runtime::cmsis);
  EXPECT_TRUE(gives(layer, {127}, {127}));
  EXPECT_TRUE(gives(q7(layer), {127}, {127}));
}

TEST(CmsisFaults, ClampReachesALargeOutput) {  // Its count of outputs wraps in 16 bits.
  const Layer layer(image(Type::s8, 256, 256), kMax, 1, Runtime::cmsis);
  EXPECT_TRUE(gives(layer.with(&Options::clamp, {0, 127}), {-5}, Values(65536, 0)));
}

TEST(TfliteFaults, PoolsEveryImageOfABatch) {  // The CMSIS path leaves the second unwritten.
  const Layer layer({Type::s8, "nhwc", {2, 1, 2, 1}}, kAverage, {1, 2}, Runtime::tflite);
  EXPECT_TRUE(gives(layer, {1, 3, 5, 7}, {2, 6}));
}

TEST(TfliteFaults, UnrepresentableActivationIsAnError) {  // It aborts.
  const Layer layer(image(Type::u8, 2, 2), kAverage, 2, Runtime::tflite);
  EXPECT_TRUE(
      refuses(layer.with(&Options::scale, 1e-9F).with(&Options::activation, Activation::relu6),
              "scale is too small for the activation"));
}

TEST(NnomFaults, EmptyMaxIsTheLowestValue) {  // It starts from -129, which wraps to 127.
  EXPECT_TRUE(gives(empty_first_window(kMax, Runtime::nnom), {5}, {-128, 5}));
}

TEST(NnomFaults, SumIsWritten) {  // It stays in the scratch buffer.
  EXPECT_TRUE(gives({image(Type::s8, 2, 2), Reduction::sum, 2, Runtime::nnom}, {1, 2, 3, 4}, {10}));
}

TEST(NnomFaults, ShiftedAverageNeitherDividesByZeroNorWraps) {
  const auto layer = [](Index side) {
    return Layer(image(Type::s8, side, side), kAverage, side, Runtime::nnom)
        .with(&Options::output_shift, 1);
  };
  EXPECT_TRUE(gives(layer(1), {5}, {10}));
  EXPECT_TRUE(gives(layer(2), {100}, {127}));
}

TEST(NnomFaults, Int16MaxPoolsWholeValues) {  // It pools their bytes.
  EXPECT_TRUE(gives({image(Type::s16, 1, 2), kMax, {1, 2}, Runtime::nnom}, {256, 512}, {512}));
}

TEST(NnomFaults, RectangularWindowOnASquareImage) {  // With CMSIS-NN it takes the window as 1x1.
  const Layer layer(image(Type::s8, 2, 2), kMax, {2, 1}, Runtime::nnom);
  EXPECT_TRUE(gives(layer.with(&Options::stride, 1).with(&Options::padding, Padding::same),
                    {1, 2, 3, 4}, {3, 4, 3, 4}));
}

TEST(NnomFaults, ValidWindowLargerThanTheInputIsAnError) {  // The output length wraps to 65535.
  const Layer layer(image(Type::s8, 1, 1), kMax, 3, Runtime::nnom);
  EXPECT_TRUE(refuses(layer.with(&Options::padding, Padding::valid), "kernel is larger"));
}

TEST(NnomFaults, WideMaxEnds) {  // Its loop counter, or its int8 kernel size, wraps and it hangs.
  Values row(32768, -7);
  row.back() = 9;
  EXPECT_TRUE(gives({image(Type::s8, 1, 32768), kMax, {}, Runtime::nnom}, row, {9}));
  row.erase(row.begin(), row.end() - 128);
  EXPECT_TRUE(gives({image(Type::s8, 1, 128), kMax, {1, 128}, Runtime::nnom}, row, {9}));
}

TEST(NnapiFaults, PaddingIsNotCounted) {  // nnfw leaves ACL to count it, and gives 4/9.
  const Layer layer(image(Type::f32, 2, 2), kAverage, 3, Runtime::nnapi);
  EXPECT_TRUE(gives(layer.with(&Options::padding, 1).with(&Options::stride, 1), {1}, {1, 1, 1, 1}));
}

Layer fixed_point(Type type, Reduction reduction, Index side, int fraction_bits) {
  return Layer(image(type, side, side), reduction, side, Runtime::acl)
      .with(&Options::fraction_bits, fraction_bits);
}

TEST(AclFaults, AverageSurvivesAReciprocalOfZero) {  // It gives 0.
  EXPECT_TRUE(gives(fixed_point(Type::s8, kAverage, 3, 2), {4}, {4}));
}

TEST(AclFaults, L2OfAlmostNothingIsZero) {  // It takes the inverse root of 0.
  EXPECT_TRUE(gives(fixed_point(Type::s8, Reduction::l2, 2, 4), {1}, {0}));
  EXPECT_TRUE(gives(fixed_point(Type::s16, Reduction::l2, 2, 8), {1}, {0}));
}

TEST(AclFaults, L2WithOneWholeBitKeepsItsSign) {  // The 3 of Newton's iteration wraps: -128.
  EXPECT_TRUE(gives(fixed_point(Type::s8, Reduction::l2, 1, 6), {32}, {32}));
}

// These surprise, but they are defined: the convention reproduces them, and the default does not.
TEST(DefinedArithmetic, IsReproducedOnlyWhenNamed) {
  const auto expect = [](const Layer& layer, const Values& input, const Values& named,
                         const Values& exact) {
    EXPECT_TRUE(gives(layer, input, named));
    EXPECT_TRUE(gives(layer.with(&Options::like, Runtime::none), input, exact));
  };
  const Layer row(image(Type::s8, 1, 4), kMax, {1, 3}, Runtime::nnom);
  expect(row.with(&Options::stride, 2).with(&Options::padding, Padding::same), {1, 2, 3, 4}, {2, 4},
         {3, 4});
  const Layer square(image(Type::s8, 3, 3), kAverage, 3, Runtime::nnom);
  expect(square.with(&Options::output_shift, 1), {40}, {90}, {80});
  expect(fixed_point(Type::s8, kAverage, 2, 4), {100}, {32}, {100});
  expect(fixed_point(Type::s16, Reduction::l2, 1, 8), {256}, {181}, {256});
}

}  // namespace
}  // namespace nnpool::testing
