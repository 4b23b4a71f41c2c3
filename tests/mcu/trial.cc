#include "mcu/trial.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "support/compare.h"
#include "support/guarded.h"

namespace nnpool::testing {
namespace {

void run_on_host(Trial& trial) {
  const Call& call = trial.call;
  const Guarded::Side side = call.at_back != 0 ? Guarded::Side::back : Guarded::Side::front;
  const Guarded input(call.input_bytes, side, call.gap * size_of(call.type));
  const Guarded output(call.output_bytes, side,
                       call.gap / 2 * size_of(output_type(spelled_layer(call))));
  std::copy(trial.input.begin(), trial.input.end(), input.data());
  std::fill_n(output.data(), output.size(), std::byte{kCanary});
  trial.report.status = perform(call, input.data(), output.data());
  trial.report.intact = output.surroundings_intact() &&
                        std::equal(trial.input.begin(), trial.input.end(), input.data());
  std::copy_n(output.data(), output.size(), trial.output.begin());
}

void run_on_board(const std::filesystem::path& board, std::vector<Trial>& trials) {
  std::ofstream calls(board / "calls", std::ios::binary);
  for (const Trial& trial : trials) {
    calls.write(reinterpret_cast<const char*>(&trial.call), sizeof trial.call);
    calls.write(reinterpret_cast<const char*>(trial.input.data()), trial.call.input_bytes);
  }
  calls.close();
  const bool finished =
      std::system(("cd '" + board.string() + "' && ./run runner 2>complaints || ! cat complaints")
                      .c_str()) == 0;
  std::ifstream results(board / "results", std::ios::binary);
  for (Trial& trial : trials) {
    results.read(reinterpret_cast<char*>(&trial.report), sizeof trial.report);
    results.read(reinterpret_cast<char*>(trial.output.data()), trial.call.output_bytes);
    if (!results)
      throw std::runtime_error("the board stopped at " + describe(spelled_layer(trial.call)));
  }
  if (!finished) throw std::runtime_error("the board failed");
}

}  // namespace

Trial::Trial(const Call& any) : call(expressible(any)), layer(meaning(call)) {
  call.input_bytes = layer ? input_bytes(*layer) : 16;
  call.output_bytes = layer ? output_bytes(*layer) : 16;
  input.resize(call.input_bytes);
  output.resize(call.output_bytes);
}

std::string Trial::fault() const {
  const auto about = [&](const std::string& what) {
    return what + " (route " + std::to_string(static_cast<int>(call.route)) + ", status " +
           std::to_string(report.status) + ")";
  };
  const auto about_call = [&](const char* what) {
    return about(what + describe(layer.value_or(spelled_layer(call))));
  };
  if (report.intact == 0) return about_call("wrote outside its output: ");
  if (layer && call.mishap == Mishap::none) {
    if (report.status != 0) return about_call("refused: ");
    const std::string difference = mismatch(*layer, input.data(), output.data());
    return difference.empty() ? "" : about(difference);
  }
  // The q7 functions have no status.
  if (report.status == 0 && call.route != Route::cmsis_q7) return about_call("took: ");
  const bool unwritten = output == Bytes(output.size(), std::byte{kCanary});
  return unwritten ? "" : about_call("wrote though it refused: ");
}

void run(std::vector<Trial>& trials) {
  if (const char* board = std::getenv("NNPOOL_MCU_BOARD")) return run_on_board(board, trials);
  for (Trial& trial : trials) run_on_host(trial);
}

}  // namespace nnpool::testing
