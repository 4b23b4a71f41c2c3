// The C++ API for hosts. Describe a layer with `Tensor` and `Options`, make a `Plan`, and run it.
#ifndef NNPOOL_NNPOOL_H_
#define NNPOOL_NNPOOL_H_

#include "nnpool/options.h"
#include "nnpool/plan.h"
#include "nnpool/pooling.h"
#include "nnpool/status.h"

#endif  // NNPOOL_NNPOOL_H_
