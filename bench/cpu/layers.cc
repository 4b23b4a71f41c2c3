// From a CSV file to checked layers: libcsv splits the cells, and `resolve` checks each row.
#include "layers.h"

#include <csv.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include "nnpool/nnpool.h"

namespace nnpool::bench {
namespace {

using Cells = std::vector<std::string>;

[[noreturn]] void refuse(const std::string& cause) { throw std::runtime_error(cause); }

bool is_control(unsigned char c) { return c < ' ' || c == 0x7F; }

/// A cell as a message shows it.
std::string quoted(std::string cell) {
  std::replace_if(cell.begin(), cell.end(), is_control, '?');
  return "'" + cell + "'";
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::vector<Cells> split(std::string_view text, char separator) {
  using Rows = std::vector<Cells>;
  const auto add_cell = [](void* cell, size_t size, void* rows) {
    static_cast<Rows*>(rows)->back().emplace_back(static_cast<const char*>(cell), size);
  };
  const auto end_row = [](int, void* rows) { static_cast<Rows*>(rows)->emplace_back(); };
  Rows rows(1);
  csv_parser parser;
  csv_init(&parser, CSV_APPEND_NULL);
  csv_set_delim(&parser, separator);
  csv_parse(&parser, text.data(), text.size(), add_cell, end_row, &rows);
  csv_fini(&parser, add_cell, end_row, &rows);
  csv_free(&parser);
  return rows;
}

/// One row's cells, by the names in the header.
class Row {
 public:
  Row(const Cells& header, const Cells& cells) : header_(header), cells_(cells) {}

  [[nodiscard]] bool has(const std::string& column) const { return place(column) < header_.size(); }

  [[nodiscard]] const std::string& text(const std::string& column) const {
    if (!has(column)) refuse("the header has no column '" + column + "'");
    if (std::count(header_.begin(), header_.end(), column) > 1) {
      refuse("the header has two columns '" + column + "'");
    }
    const size_t at = place(column);
    if (at >= cells_.size() || cells_[at].empty()) refuse(column + " is empty");
    return cells_[at];
  }

  /// Takes "3.0" too, but not "3.000", which can mean three thousand.
  [[nodiscard]] Index number(const std::string& column) const {
    const std::string& cell = text(column);
    Index value = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    const std::string_view rest = std::string_view(cell).substr(end - cell.data());
    if (error != std::errc() || !(rest.empty() || rest == ".0" || rest == ".00")) {
      refuse(column + " is " + quoted(cell) + ": write a whole number, in digits only");
    }
    return value;
  }

  [[nodiscard]] bool flag(const std::string& column) const {
    const std::string cell = lower_case(text(column));
    if (cell == "1" || cell == "1.0" || cell == "true") return true;
    if (cell == "0" || cell == "0.0" || cell == "false") return false;
    refuse(column + " is " + quoted(text(column)) + ": write 0 or 1");
  }

 private:
  [[nodiscard]] size_t place(const std::string& column) const {
    return std::find(header_.begin(), header_.end(), column) - header_.begin();
  }

  const Cells& header_;
  const Cells& cells_;
};

Layer read_layer(const Row& row) {
  Layer layer = {row.text("name"), {}};
  if (std::any_of(layer.name.begin(), layer.name.end(), is_control)) {
    refuse("the name " + quoted(layer.name) + " has a control character");
  }
  const std::string op = lower_case(row.text("op"));
  if (op != "max" && op != "average") {
    refuse("op is " + quoted(row.text("op")) + ": write max or average");
  }
  const Tensor input = {
      Type::f32, "nhwc", {row.number("n"), row.number("h"), row.number("w"), row.number("c")}};
  Options options;
  options.reduction = op == "max" ? Reduction::max : Reduction::average;
  options.kernel = {row.number("kernel_h"), row.number("kernel_w")};
  options.stride = {row.number("stride_h"), row.number("stride_w")};
  options.padding = Padding::sides({row.number("pad_top"), row.number("pad_left")},
                                   {row.number("pad_bottom"), row.number("pad_right")});
  options.ceil_mode = row.flag("ceil_mode");
  options.count_padding = row.flag("count_padding");
  const Status status = resolve(input, options, layer.pooling);
  if (!status.ok()) refuse(Error(status).what());

  for (int a = 0; a < 2; ++a) {
    const std::string column = a == 0 ? "out_h" : "out_w";
    const Index size = layer.pooling.axes[a].output_size;
    if (row.has(column) && row.number(column) != size) {
      refuse(column + " is " + row.text(column) + ", but the layer gives " + std::to_string(size));
    }
  }
  return layer;
}

bool is_header(const Cells& cells) {
  return std::any_of(cells.begin(), cells.end(),
                     [](const std::string& cell) { return lower_case(cell) == "kernel_h"; });
}

/// The cells up to the last one that is not empty.
size_t used_cells(const Cells& cells) {
  return cells.rend() -
         std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); });
}

std::vector<Layer> read_rows(Cells header, const std::vector<Cells>& rows) {
  std::transform(header.begin(), header.end(), header.begin(), lower_case);
  std::vector<Layer> layers;
  std::set<std::string> names;
  for (const Cells& cells : rows) {
    if (used_cells(cells) == 0 || is_header(cells)) continue;
    try {
      if (used_cells(cells) > header.size()) refuse("it has more cells than the header");
      layers.push_back(read_layer(Row(header, cells)));
      if (!names.insert(layers.back().name).second) refuse("an earlier layer has this name");
    } catch (const std::runtime_error& error) {
      refuse("layer " + std::to_string(names.size() + 1) + " (" + quoted(cells[0]) +
             "): " + error.what());
    }
  }
  if (layers.empty()) refuse("there is no layer below the header");
  return layers;
}

std::vector<Layer> read_text(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.substr(0, kByteOrderMark.size()) == kByteOrderMark) {
    text.remove_prefix(kByteOrderMark.size());
  }
  if (text.find('\0') != text.npos) refuse("this is UTF-16 or not text: save it as CSV in UTF-8");
  for (const char separator : {',', ';', '\t'}) {
    const std::vector<Cells> rows = split(text, separator);
    const auto header = std::find_if(rows.begin(), rows.end(), is_header);
    if (header != rows.end()) return read_rows(*header, {header + 1, rows.end()});
  }
  refuse("there is no header with a column 'kernel_h' between commas, semicolons or tabs");
}

}  // namespace

std::vector<Layer> read_layers(const std::string& path) {
  try {
    const std::ifstream file(path, std::ios::binary);
    if (!file) refuse(std::strerror(errno));
    std::ostringstream text;
    text << file.rdbuf();
    return read_text(text.str());
  } catch (const std::runtime_error& error) {
    refuse(path + ": " + error.what());
  }
}

}  // namespace nnpool::bench
