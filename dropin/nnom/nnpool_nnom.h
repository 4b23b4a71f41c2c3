// Makes a compiled NNoM model pool with nnpool.
#ifndef NNPOOL_DROPIN_NNOM_H_
#define NNPOOL_DROPIN_NNOM_H_

#ifdef __cplusplus
extern "C" {
#endif

struct _nnom_model;  // NOLINT(bugprone-reserved-identifier): this is `nnom_model_t`.

/// Takes over the model's max, average and global pooling layers, and returns how many there are.
/// Call it after `model_compile` or `nnom_model_create`: before that it finds none. A bad layer
/// then makes `model_run` return `NN_ARGUMENT_ERROR`.
int nnpool_nnom_attach(struct _nnom_model* model);

/// The same for the 8-bit layers alone, which links half the kernels.
int nnpool_nnom_attach_q7(struct _nnom_model* model);

#ifdef __cplusplus
}
#endif

#endif  // NNPOOL_DROPIN_NNOM_H_
