// What a call ought to do, worked out on the host without the firmware's own translation.
#ifndef NNPOOL_TESTS_MCU_MEANING_H_
#define NNPOOL_TESTS_MCU_MEANING_H_

#include <optional>

#include "mcu/call.h"

namespace nnpool::testing {

/// The nearest call that the route's entry point can express: what it has no argument for gets its
/// default, and a number wraps to the width of its argument.
Call expressible(Call given);

/// The layer that an expressible call means, or nothing if it must be refused.
std::optional<Pooling> meaning(const Call& call);

/// Sets the output sizes to those that the route's runtime works out, where it does and can.
void set_output_sizes(Call& call);

/// A layer of one or two axes, spelled for a route.
Call call_for(Route route, const Pooling& pooling);

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_MCU_MEANING_H_
