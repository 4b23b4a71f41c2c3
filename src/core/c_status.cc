// The text of a C status. It has a file of its own so that firmware links it only on request.
#include "nnpool/c_status.h"

#include "nnpool/status.h"

const char* nnpool_status_message(nnpool_status status) {
  switch (status) {
    case NNPOOL_NULL_ARGUMENT: return "a pointer to a plan or to a struct of arguments is null";
    case NNPOOL_OUT_OF_MEMORY: return "out of memory";
    case NNPOOL_CALLBACK_THREW: return "parallel_for threw an exception";
    default:
      const int cause = status >= 0 && status <= UINT8_MAX ? status : UINT8_MAX;
      return nnpool::Status(static_cast<nnpool::Cause>(cause)).message();
  }
}
