// The C99 API for hosts: `Plan` behind an opaque pointer. No exception leaves it.
//
// In every struct a zero field means "not given", so designated initialisers name only what a
// layer needs. The fields mean what those of options.h and plan.h do. No pointer in a struct is
// kept after the call, but for `parallel_for` and its context.
#ifndef NNPOOL_C_API_H_
#define NNPOOL_C_API_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "nnpool/c_status.h"
#include "nnpool/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/// `NNPOOL_S32` is only the output of an integer sum.
enum nnpool_type {
  NNPOOL_F32,
  NNPOOL_F16,
  NNPOOL_BF16,
  NNPOOL_F64,
  NNPOOL_U8,
  NNPOOL_S8,
  NNPOOL_S16,
  NNPOOL_S32
};

enum nnpool_reduction { NNPOOL_MAX, NNPOOL_MIN, NNPOOL_AVERAGE, NNPOOL_SUM, NNPOOL_L2, NNPOOL_LP };

enum nnpool_runtime {
  NNPOOL_LIKE_NONE,
  NNPOOL_LIKE_TFLITE,
  NNPOOL_LIKE_CMSIS,
  NNPOOL_LIKE_NNOM,
  NNPOOL_LIKE_NNAPI,
  NNPOOL_LIKE_ACL,
  NNPOOL_LIKE_ONNX,
  NNPOOL_LIKE_TORCH,
  NNPOOL_LIKE_TENSORFLOW
};

enum nnpool_padding {
  NNPOOL_PADDING_GIVEN,
  NNPOOL_PADDING_VALID,
  NNPOOL_PADDING_SAME,
  NNPOOL_PADDING_SAME_UPPER,
  NNPOOL_PADDING_SAME_LOWER
};

enum nnpool_activation { NNPOOL_NO_ACTIVATION, NNPOOL_RELU, NNPOOL_RELU_N1_TO_1, NNPOOL_RELU6 };

enum nnpool_backend { NNPOOL_BACKEND_CPU, NNPOOL_BACKEND_REFERENCE };

// These four start at 1, because 0 leaves the rule to the runtime.
enum nnpool_count_padding { NNPOOL_EXCLUDE_PADDING = 1, NNPOOL_INCLUDE_PADDING };

enum nnpool_rounding {
  NNPOOL_HALF_AWAY = 1,
  NNPOOL_HALF_EVEN,
  NNPOOL_TRUNCATE,
  NNPOOL_HALF_EVEN_CENTERED
};

enum nnpool_nan { NNPOOL_PROPAGATE_NAN = 1, NNPOOL_IGNORE_NAN };

enum nnpool_index_order {
  NNPOOL_INDEX_PLANE = 1,
  NNPOOL_INDEX_CHANNELS_FIRST,
  NNPOOL_INDEX_COLUMN_MAJOR,
  NNPOOL_INDEX_CHANNELS_LAST,
  NNPOOL_INDEX_IMAGE
};

/// A shape, or a window's argument: none, one value for all spatial axes, or one for each.
typedef struct nnpool_sizes {
  ptrdiff_t values[5];
  int count;
} nnpool_sizes;

/// An initialiser for `nnpool_sizes` that counts its arguments: `.kernel = NNPOOL_SIZES(3, 2)`.
#define NNPOOL_SIZES(...) \
  { {__VA_ARGS__}, NNPOOL_SIXTH_(__VA_ARGS__, 5, 4, 3, 2, 1, 0) }
#define NNPOOL_SIXTH_(a, b, c, d, e, sixth, ...) sixth

typedef struct nnpool_tensor {
  int type;            ///< An `nnpool_type`.
  const char* layout;  ///< One letter for each dimension, such as "nhwc".
  nnpool_sizes shape;
} nnpool_tensor;

typedef struct nnpool_quantization {
  float scale;
  int32_t zero_point;
} nnpool_quantization;

typedef struct nnpool_range {
  double low;
  double high;
} nnpool_range;

typedef struct nnpool_options {
  int reduction;  ///< An `nnpool_reduction`.
  int like;       ///< An `nnpool_runtime`.

  /// Give one of `kernel`, `global` and `output_size`.
  nnpool_sizes kernel;
  bool global;
  nnpool_sizes output_size;
  nnpool_sizes stride;
  nnpool_sizes dilation;
  int padding;  ///< An `nnpool_padding`. Only `NNPOOL_PADDING_GIVEN` takes the two pads.
  nnpool_sizes pad_before;
  nnpool_sizes pad_after;
  bool ceil_mode;

  int count_padding;  ///< An `nnpool_count_padding`.
  ptrdiff_t divisor;
  int rounding;  ///< An `nnpool_rounding`.
  int nan;       ///< An `nnpool_nan`.
  double p;

  int activation;  ///< An `nnpool_activation`.
  const nnpool_range* clamp;

  const nnpool_quantization* quantization;
  const nnpool_quantization* output_quantization;
  int fraction_bits;
  int output_shift;

  bool return_indices;
  int index_order;  ///< An `nnpool_index_order`.
} nnpool_options;

/// Calls `task(work, i)` for every `i < count`, on any threads, and returns when all have finished.
typedef void nnpool_parallel_for(void* context, int count, void (*task)(void* work, int i),
                                 void* work);

typedef struct nnpool_execution {
  int threads;
  nnpool_parallel_for* parallel_for;
  void* context;  ///< For `parallel_for`.
  int backend;    ///< An `nnpool_backend`.
  const char* instruction_set;
} nnpool_execution;

/// The tensors of one run, at any alignment, each with its length in bytes.
typedef struct nnpool_buffers {
  const void* input;
  size_t input_bytes;
  void* output;
  size_t output_bytes;
  void* indices;  ///< int64, for a plan with `return_indices`.
  size_t indices_bytes;
} nnpool_buffers;

typedef struct nnpool_plan_info {
  nnpool_sizes output_shape;
  int output_type;  ///< An `nnpool_type`.
  size_t input_bytes;
  size_t output_bytes;
  size_t indices_bytes;
  size_t workspace_bytes;
  int useful_slices;
  const char* kernel;
  const char* instruction_set;
} nnpool_plan_info;

/// Immutable, and safe to run from many threads at once.
typedef struct nnpool_plan nnpool_plan;

/// Checks a layer and chooses its kernel. `execution` may be null. A failure sets `*plan` to null.
NNPOOL_API nnpool_status nnpool_plan_create(const nnpool_tensor* input,
                                            const nnpool_options* options,
                                            const nnpool_execution* execution, nnpool_plan** plan);

/// `plan` may be null.
NNPOOL_API void nnpool_plan_destroy(nnpool_plan* plan);

/// What a plan needs and what it chose. The result lives as long as the plan; null gives null.
NNPOOL_API const nnpool_plan_info* nnpool_plan_describe(const nnpool_plan* plan);

NNPOOL_API nnpool_status nnpool_plan_run(const nnpool_plan* plan, const nnpool_buffers* buffers);

/// Computes part `index` of `count` on the calling thread, allocating nothing and taking no lock.
/// Concurrent slices share the tensors, and each needs a workspace of its own.
NNPOOL_API nnpool_status nnpool_plan_run_slice(const nnpool_plan* plan,
                                               const nnpool_buffers* buffers, void* workspace,
                                               size_t workspace_bytes, int index, int count);

NNPOOL_API const char* nnpool_version(void);

#ifdef __cplusplus
}
#endif

#endif  // NNPOOL_C_API_H_
