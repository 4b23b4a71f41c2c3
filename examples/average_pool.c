// The C API: an int8 average with SAME padding, bit for bit as TFLite computes it.
#include <nnpool/c_api.h>
#include <stdio.h>

int main(void) {
  const int8_t input[3 * 3] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  int8_t output[2 * 2];

  const nnpool_tensor tensor = {NNPOOL_S8, "nhwc", NNPOOL_SIZES(1, 3, 3, 1)};
  const nnpool_options options = {.reduction = NNPOOL_AVERAGE,
                                  .like = NNPOOL_LIKE_TFLITE,
                                  .kernel = NNPOOL_SIZES(2),
                                  .padding = NNPOOL_PADDING_SAME};
  const nnpool_buffers buffers = {
      .input = input, .input_bytes = sizeof input, .output = output, .output_bytes = sizeof output};

  nnpool_plan* plan;
  nnpool_status status = nnpool_plan_create(&tensor, &options, NULL, &plan);
  if (status == NNPOOL_OK) status = nnpool_plan_run(plan, &buffers);
  nnpool_plan_destroy(plan);
  if (status != NNPOOL_OK) {
    fprintf(stderr, "%s\n", nnpool_status_message(status));
    return 1;
  }
  for (int i = 0; i < 4; ++i) printf("%d ", output[i]);  // 3 5 8 9
  return 0;
}
