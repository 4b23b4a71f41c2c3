// The closed forms for windows, output sizes and SAME pads, against enumeration of small axes.
#include "core/geometry.h"

#include <gtest/gtest.h>

#include <string>

#include "conventions/acl.h"
#include "conventions/sizes.h"
#include "core/brute_force.h"
#include "core/check.h"

namespace nnpool::testing {
namespace {

std::string text_of(const Axis& axis) {
  std::string text = "size, output, window, stride, dilation, pads:";
  for (const Index value : {axis.size, axis.output_size, axis.window, axis.stride, axis.dilation,
                            axis.pad_before, axis.pad_after}) {
    text += ' ' + std::to_string(value);
  }
  return text;
}

/// Every small axis with pads in `pads`. The output size is left at 1.
std::vector<Axis> small_axes(Range<Index> pads) {
  std::vector<Axis> axes;
  Axis axis;
  for (axis.size = 1; axis.size <= 7; ++axis.size) {
    for (axis.window = 1; axis.window <= 5; ++axis.window) {
      for (axis.stride = 1; axis.stride <= 4; ++axis.stride) {
        for (axis.dilation = 1; axis.dilation <= 5; ++axis.dilation) {
          for (axis.pad_before = pads.low; axis.pad_before <= pads.high; ++axis.pad_before) {
            for (axis.pad_after = pads.low; axis.pad_after <= pads.high; ++axis.pad_after) {
              if (check_window(axis, true) == Cause::ok) axes.push_back(axis);
            }
          }
        }
      }
    }
  }
  return axes;
}

Index last_cell(const Axis& axis, Index output) {
  return output * axis.stride - axis.pad_before + (axis.window - 1) * axis.dilation;
}

bool matches_listing(const Axis& axis, Index output) {
  const ListedWindow listed = list_window(axis, output);
  const Window window = window_at(axis, output);
  std::vector<Index> cells(window.count);
  for (Index i = 0; i < window.count; ++i) cells[i] = window.first + i * axis.dilation;
  return cells == listed.cells && window.padded_count == listed.padded_count && window.first >= 0 &&
         window.first < axis.size && window.count <= most_cells(axis);
}

TEST(Geometry, WindowsAreTheListedCells) {
  for (const Axis& axis : small_axes({-2, 5})) {
    for (Index output = 0; output < 8; ++output) {
      ASSERT_TRUE(matches_listing(axis, output)) << text_of(axis) << ", output " << output;
    }
  }
}

TEST(Geometry, AdaptiveBinsAreTheListedCells) {
  Axis axis;
  axis.adaptive = true;
  for (axis.size = 1; axis.size <= 40; ++axis.size) {
    for (axis.output_size = 1; axis.output_size <= 45; ++axis.output_size) {
      for (Index output = 0; output < axis.output_size; ++output) {
        ASSERT_TRUE(matches_listing(axis, output)) << text_of(axis) << ", output " << output;
      }
    }
  }
}

TEST(Geometry, FindsEmptyWindowsAndTheInterior) {
  for (Axis axis : small_axes({-2, 8})) {
    if (axis.pad_after != 0) continue;
    bool empty = false;
    Index interior = 0;
    for (axis.output_size = 1; axis.output_size <= 12; ++axis.output_size) {
      const Index last = axis.output_size - 1;
      empty = empty || list_window(axis, last).cells.empty();
      if (last_cell(axis, last) < axis.size) interior = axis.output_size;
      ASSERT_EQ(has_empty_window(axis), empty) << text_of(axis);
      ASSERT_EQ(interior_end(axis), interior) << text_of(axis);
    }
  }
}

/// Floor mode takes each window that fits the padded input. Ceil mode takes one more if those leave
/// cells over. `drops` takes back a last window that starts beyond the input.
Index count_by_sliding(const Axis& axis, bool ceil_mode, bool drops) {
  const Index end = axis.size + axis.pad_after;
  Index count = 0;
  while (last_cell(axis, count) < end) ++count;
  if (ceil_mode && last_cell(axis, count - 1) < end - 1) ++count;
  const bool beyond = count > 0 && (count - 1) * axis.stride - axis.pad_before >= axis.size;
  return drops && beyond ? count - 1 : count;
}

TEST(Sizes, OutputsAreTheWindowsThatFit) {
  for (const Convention& convention : {Convention{}, kAcl}) {
    for (const bool ceil_mode : {false, true}) {
      for (Axis axis : small_axes({0, 4})) {
        const Index count =
            count_by_sliding(axis, ceil_mode, ceil_mode || convention.floor_drops_last);
        const bool fits = count_outputs(convention, ceil_mode, axis) == Cause::ok;
        ASSERT_EQ(fits ? axis.output_size : 0, count) << text_of(axis) << ", ceil " << ceil_mode;
      }
    }
  }
}

TEST(Sizes, SamePadsAreTheLeastThatHoldEveryWindow) {
  for (const bool odd_pad_before : {false, true}) {
    for (Axis axis : small_axes({0, 0})) {
      Index starts = 0;
      for (Index cell = 0; cell < axis.size; cell += axis.stride) ++starts;
      const Index overhang = last_cell(axis, starts - 1) + 1 - axis.size;
      place_same(SameRule::needed, odd_pad_before, axis);
      const Index total = larger<Index>(overhang, 0);
      ASSERT_EQ(axis.output_size, starts) << text_of(axis);
      ASSERT_EQ(axis.pad_before + axis.pad_after, total) << text_of(axis);
      ASSERT_EQ(odd_pad_before ? axis.pad_after : axis.pad_before, total / 2) << text_of(axis);
    }
  }
}

TEST(Overlap, IsSharingAByte) {
  const char memory[12] = {};
  for (size_t a = 0; a < 6; ++a) {
    for (size_t b = 0; b < 6; ++b) {
      for (size_t a_bytes = 0; a_bytes < 6; ++a_bytes) {
        for (size_t b_bytes = 0; b_bytes < 6; ++b_bytes) {
          const unsigned shared = ((1U << a_bytes) - 1) << a & ((1U << b_bytes) - 1) << b;
          ASSERT_EQ(overlap(memory + a, a_bytes, memory + b, b_bytes), shared != 0);
        }
      }
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
