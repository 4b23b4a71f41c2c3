// How a firmware sees that nnpool runs its CMSIS-NN pooling. The pooling functions themselves are
// declared by CMSIS-NN's own headers.
#ifndef NNPOOL_DROPIN_CMSIS_NN_H_
#define NNPOOL_DROPIN_CMSIS_NN_H_

#ifdef __cplusplus
extern "C" {
#endif

/// "words", "dsp" or "helium". It is defined beside the pooling functions, so a program that calls
/// it either runs nnpool's or fails to link.
const char* nnpool_cmsis_nn_lanes(void);

#ifdef __cplusplus
}
#endif

#endif  // NNPOOL_DROPIN_CMSIS_NN_H_
