// The reader of layer tables.
#include "layers.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>

namespace nnpool::bench {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kHeader =
    "name,op,n,h,w,c,kernel_h,kernel_w,stride_h,stride_w,pad_top,pad_bottom,pad_left,pad_right,"
    "ceil_mode,count_padding,out_h,out_w\n";
const std::string kRow = "stem,average,2,20,31,8,5,6,3,4,1,2,3,0,1,1,7,8\n";

std::vector<Layer> read(const std::string& text) {
  struct File {
    std::string path = testing::TempDir() + "layers" + std::to_string(getpid()) + ".csv";
    ~File() { std::remove(path.c_str()); }
  } const file;
  std::ofstream(file.path, std::ios::binary) << text;
  return read_layers(file.path);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::vector<Index> fields(const Axis& axis) {
  return {axis.size, axis.window, axis.stride, axis.pad_before, axis.pad_after, axis.output_size};
}

TEST(Layers, ReadsEveryColumnHoweverTheFileWasSaved) {
  const std::string clean = kHeader + kRow;
  for (const std::string& text :
       {clean, "\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n"), replaced(clean, ",", ";"),
        replaced(clean, ",", "\t"), replaced(clean, ",", " , "), "Our layers\n\n" + clean + ",,,\n",
        replaced(clean, "average", "\"Average\""), replaced(clean, ",1,1,7,", ",TRUE,1.0,7.0,"),
        replaced(replaced(clean, ",out_h,out_w", ""), ",7,8\n", "")}) {
    SCOPED_TRACE(text);
    const std::vector<Layer> layers = read(text);
    ASSERT_EQ(layers.size(), 1U);
    const Pooling& pooling = layers[0].pooling;
    EXPECT_EQ(layers[0].name, "stem");
    EXPECT_EQ(pooling.reduction, Reduction::average);
    EXPECT_EQ(pooling.divisor, Divisor::padded_cells);
    EXPECT_EQ(pooling.batch, 2);
    EXPECT_EQ(pooling.channels, 8);
    EXPECT_THAT(fields(pooling.axes[0]), testing::ElementsAre(20, 5, 3, 1, 2, 7));
    EXPECT_THAT(fields(pooling.axes[1]), testing::ElementsAre(31, 6, 4, 3, 0, 8));
  }
}

TEST(Layers, NamesTheCauseOfARefusal) {
  const std::string clean = kHeader + kRow;
  const std::pair<std::string, const char*> cases[] = {
      {"", "no header"},
      {kHeader, "no layer"},
      {std::string("n\0a\0m\0e\0", 8), "UTF-16"},
      {clean + kRow, "layer 2 ('stem'): an earlier layer has this name"},
      {replaced(clean, "stride_w", "step"), "no column 'stride_w'"},
      {replaced(clean, "out_w", "c"), "two columns 'c'"},
      {replaced(clean, "average", "median"), "op is 'median'"},
      {replaced(clean, ",31,", ",1.000,"), "w is '1.000'"},
      {replaced(clean, ",31,", ",1,000,"), "more cells than the header"},
      {replaced(clean, ",31,", ",,"), "w is empty"},
      {replaced(clean, ",3,4,", ",0,4,"), "stride"},
      {replaced(clean, ",7,8", ",6,8"), "out_h is 6, but the layer gives 7"},
      {replaced(clean, "stem", "\x1B[2J"), "'?[2J' has a control character"}};
  for (const auto& refusal : cases) {
    EXPECT_THAT([&] { read(refusal.first); },
                ThrowsMessage<std::runtime_error>(HasSubstr(refusal.second)));
  }
  EXPECT_THAT([] { read_layers("missing.csv"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("missing.csv: No such file")));
}

TEST(Layers, ReadsTheProjectsTables) {
  EXPECT_EQ(read_layers(NNPOOL_TEST_DATA "/../../bench/cpu_layers.csv").size(), 24U);
  EXPECT_EQ(read_layers(NNPOOL_TEST_DATA "/../../bench/other_layers.csv").size(), 20U);
}

}  // namespace
}  // namespace nnpool::bench
