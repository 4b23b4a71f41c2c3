// How a firmware sees that nnpool runs its CMSIS 5 pooling. The pooling functions themselves are
// declared by CMSIS's own headers.
#ifndef NNPOOL_DROPIN_CMSIS_5_H_
#define NNPOOL_DROPIN_CMSIS_5_H_

#ifdef __cplusplus
extern "C" {
#endif

/// "words", "dsp" or "helium". Each is defined beside its pooling functions, the s8 or the q7 ones,
/// so a program that calls it either runs nnpool's or fails to link.
const char* nnpool_cmsis_5_lanes(void);
const char* nnpool_cmsis_q7_lanes(void);

#ifdef __cplusplus
}
#endif

#endif  // NNPOOL_DROPIN_CMSIS_5_H_
