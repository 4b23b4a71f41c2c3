// What the C API's opaque pointer points to.
#ifndef NNPOOL_API_C_PLAN_H_
#define NNPOOL_API_C_PLAN_H_

#include "nnpool/c_api.h"
#include "nnpool/plan.h"

struct nnpool_plan {
  nnpool::Plan plan;
  nnpool_plan_info info;
};

#endif  // NNPOOL_API_C_PLAN_H_
