#include "opencl/planner.h"

#include <algorithm>
#include <utility>

#include "core/geometry.h"

namespace nnpool::opencl {
namespace {

/// The vectors that each member of a team should load, to be worth its share of the barriers.
constexpr Index kLoadsPerMember = 4;

/// So many neighbouring work-items, loading 16 bytes each, fill a GPU's largest transaction.
constexpr Index kVectorsPerTransaction = 8;

// Costs, in loads of one element.
constexpr double kOutputCost = 8;
constexpr double kGatherCost = 3;
constexpr double kLaunchCostPerBusyItem = 64;

bool is_identity(const Axis& axis) { return is_tiled(axis) && axis.window == 1; }

bool is_whole(const Axis& axis) { return is_tiled(axis) && axis.output_size == 1; }

/// Spells the same windows in the plainest way.
Axis plain(Axis axis) {
  if (axis.adaptive && axis.size % axis.output_size == 0) {
    return tiled(axis.output_size, axis.size / axis.output_size);
  }
  if (axis.window == 1) axis.dilation = 1;
  if (axis.output_size == 1) axis.stride = axis.window;
  return axis;
}

/// The layer with as few pooled axes as it needs. The cells keep their order.
Stage simplify(const Pooling& pooling) {
  Stage stage;
  const bool interleaved = pooling.layout == Layout::channels_last;
  stage.images = pooling.batch * (interleaved ? 1 : pooling.channels);
  stage.channels = interleaved ? pooling.channels : 1;
  int slot = kMaxRank;
  for (int a = pooling.rank - 1; a >= 0; --a) {
    const Axis axis = plain(pooling.axes[a]);
    if (slot == kMaxRank && a > 0 && is_identity(axis)) {
      stage.channels *= axis.size;
    } else if (slot < kMaxRank && is_whole(stage.axes[slot]) && is_tiled(axis)) {
      stage.axes[slot] = tiled(axis.output_size, axis.window * stage.axes[slot].size);
    } else {
      stage.axes[--slot] = axis;
    }
  }
  stage.counted = stage.axes;
  return stage;
}

Index power_of_two_below(Index limit) {
  Index power = 1;
  while (2 * power <= limit) power *= 2;
  return power;
}

class Planner {
 public:
  Planner(Index lanes, const Hardware& hardware) : lanes_(lanes), hardware_(hardware) {}

  /// One launch if the window is short and that costs less, else one or more for each axis.
  [[nodiscard]] std::vector<Stage> plan(Stage layer) const {
    std::vector<Stage> separate = by_axis(layer);
    Index cells = 1;
    for (const Axis& axis : layer.axes) {
      if (most_cells(axis) > kShortAxis) return separate;
      cells *= most_cells(axis);
    }
    if (separate.size() == 1 || cells > kShortWindow) return separate;
    layer.traversal = short_traversal(layer);
    double separate_cost = 0;
    for (const Stage& stage : separate) separate_cost += cost(stage);
    return separate_cost < cost(layer) ? separate : std::vector{layer};
  }

  /// Gives each work-item several rows, as long as there are enough work-items.
  void form_strips(Stage& stage) const {
    if (stage.has_teams()) return;
    const auto is_absent = [&](int a) {
      return is_identity(stage.counted[a]) && stage.counted[a].size == 1;
    };
    if (is_absent(kDepth) && is_absent(kHeight)) {
      // A lone axis needs a height: itself if its channels make a long enough row, else the images.
      if (stage.channels >= kVectorsPerTransaction * lanes_) {
        std::swap(stage.axes[kHeight], stage.axes[kWidth]);
        std::swap(stage.counted[kHeight], stage.counted[kWidth]);
      } else {
        stage.axes[kHeight] = stage.counted[kHeight] = tiled(std::exchange(stage.images, 1), 1);
      }
    }
    const Index height = stage.axes[kHeight].output_size;
    const Index spare = stage.items(lanes_) / (2 * hardware_.busy_items());
    const Index rows = clamped(spare, Range<Index>{1, hardware_.is_cpu ? 4 : 8});
    stage.strip_rows = ceil_div(height, ceil_div(height, rows));
  }

 private:
  [[nodiscard]] Traversal short_traversal(const Stage& stage) const {
    return stage.channels >= lanes_ ? Traversal::pool_channels : Traversal::pool_rows;
  }

  [[nodiscard]] double cost(const Stage& stage) const {
    const bool rows = stage.traversal == Traversal::pool_rows;
    double loads = rows && stage.lane_stride() == 0 ? kGatherCost : 1;
    for (const Axis& axis : stage.axes) loads *= static_cast<double>(most_cells(axis));
    // A row that is shorter than a vector leaves lanes idle.
    const Index row = stage.width().output_size * stage.channels;
    const Index outputs = stage.output_count() / row * (rows ? round_up(row, lanes_) : row);
    return static_cast<double>(outputs) * (loads + kOutputCost) +
           static_cast<double>(hardware_.busy_items()) * kLaunchCostPerBusyItem;
  }

  /// Outer axes go first, because their launches read whole rows as vectors in either layout. An
  /// axis that multiplies the data waits until the others have shrunk it.
  [[nodiscard]] std::vector<Stage> by_axis(Stage rest) const {
    std::vector<int> order;
    for (int a = 0; a < kMaxRank; ++a) {
      if (!is_identity(rest.axes[a])) order.push_back(a);
    }
    std::stable_partition(order.begin(), order.end(),
                          [&](int a) { return rest.axes[a].output_size <= 2 * rest.axes[a].size; });
    // The last launch divides, so it keeps all the axes apart; it pools the width if that is left.
    if (!order.empty() && order.back() == kWidth) order.pop_back();

    std::vector<Stage> stages;
    for (const int pooled : order) {
      Stage stage;
      stage.images = rest.images;
      stage.channels = rest.channels;
      for (int a = 0; a < pooled; ++a) stage.images *= rest.axes[a].size;
      for (int a = pooled + 1; a < kMaxRank; ++a) stage.channels *= rest.axes[a].size;
      stage.axes[kWidth] = stage.counted[kWidth] = rest.axes[pooled];
      add_width(stage, stages);
      rest.axes[pooled] = tiled(rest.axes[pooled].output_size, 1);
    }
    add_width(rest, stages);
    return stages;
  }

  /// Adds the launches for a stage that pools only its width.
  void add_width(Stage stage, std::vector<Stage>& stages) const {
    const Axis width = stage.width();
    const Index cells = most_cells(width);
    // Where windows lie a vector apart, it is better to load along one than to gather across them.
    const bool far_apart = stage.channels == 1 && width.dilation == 1 && cells >= lanes_ &&
                           width.size >= width.output_size * lanes_;
    stage.traversal = short_traversal(stage);
    if (cells > kShortAxis || far_apart) form_teams(stage, cells);
    stages.push_back(stage);
    if (stage.parts == 1) return;
    stage.axes[kWidth] = tiled(width.output_size, stage.parts);
    stage.parts = stage.team = 1;
    add_width(stage, stages);
  }

  /// Gives a window as many work-items as the device has idle: first a team, then several teams.
  void form_teams(Stage& stage, Index cells) const {
    const bool across = stage.channels >= lanes_;
    stage.traversal = across ? Traversal::reduce_channels : Traversal::reduce_cells;
    const Index loads = across ? cells : ceil_div(cells, lanes_);
    const Index idle = ceil_div(hardware_.busy_items(), stage.items(lanes_));
    if (!hardware_.is_cpu) {
      // The neighbours that fill a transaction are a pixel's teams, or one team's members.
      const Index group = smaller(kLargestGroup, hardware_.largest_group);
      const Index most =
          across ? group / smaller(stage.channels / lanes_, kVectorsPerTransaction) : group;
      const Index least = across ? 1 : smaller(loads, kVectorsPerTransaction);
      stage.team =
          power_of_two_below(smaller(larger(smaller(idle, loads / kLoadsPerMember), least), most));
    }
    // Another launch has to save each work-item a good many loads, and a CPU's are quick.
    const Index each = loads / stage.team;
    const bool splits = each >= (hardware_.is_cpu ? 1024 : 64);
    const Index parts =
        splits ? clamped(idle / stage.team, Range<Index>{1, each / (4 * kLoadsPerMember)}) : 1;
    stage.share = round_up(ceil_div(cells, parts), lanes_);
    stage.parts = ceil_div(cells, stage.share);
  }

  Index lanes_;
  Hardware hardware_;
};

}  // namespace

std::vector<Stage> plan_stages(const Pooling& pooling, Index lanes, const Hardware& hardware) {
  Stage layer = simplify(pooling);
  if (is_ordered_fold(pooling.arithmetic)) {
    layer.traversal = Traversal::fold;
    return {layer};
  }
  const Planner planner(lanes, hardware);
  std::vector<Stage> stages = planner.plan(layer);
  for (Stage& stage : stages) planner.form_strips(stage);
  return stages;
}

}  // namespace nnpool::opencl
