// What a C function of nnpool returns, on a host or in firmware. C99, freestanding.
#ifndef NNPOOL_C_STATUS_H_
#define NNPOOL_C_STATUS_H_

#include "nnpool/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/// One of the values below or, if positive, a refused argument: a `nnpool::Cause` of status.h.
/// Unless it is `NNPOOL_OK`, nothing has been written.
typedef int nnpool_status;

enum {
  NNPOOL_OK = 0,
  NNPOOL_NULL_ARGUMENT = -1,
  NNPOOL_OUT_OF_MEMORY = -2,
  /// The caller's `parallel_for` threw. Only after this status can an output be partly written.
  NNPOOL_CALLBACK_THREW = -3
};

/// A static sentence that names the argument and the cause. It is never null.
NNPOOL_API const char* nnpool_status_message(nnpool_status status);

#ifdef __cplusplus
}
#endif

#endif  // NNPOOL_C_STATUS_H_
