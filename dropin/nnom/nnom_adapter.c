// Replaces the `run` of a model's pooling layers. NNoM keeps all its kernels in one source file, so
// they cannot be replaced at link time. Compile this with NNoM's include paths and nnom_port.h.
#include "nnom.h"
#include "nnom_layer.h"
#include "nnpool_nnom.h"

static bool is_max(const nnom_layer_t* layer) {
  return layer->type == NNOM_MAXPOOL || layer->type == NNOM_GLOBAL_MAXPOOL;
}

static bool is_global(const nnom_layer_t* layer) {
  return layer->type == NNOM_GLOBAL_MAXPOOL || layer->type == NNOM_GLOBAL_AVGPOOL;
}

/// A configuration holds a kernel or a stride in an `int8_t`, so 128 to 255 arrive sign-extended.
static uint16_t as_configured(const nnom_layer_t* layer, uint16_t value) {
  return layer->config != NULL && !is_global(layer) && value >= 0xFF80 ? value & 0xFF : value;
}

/// NNoM sizes its memory by elements, so a 16-bit tensor may not fit the block that it was given.
static bool fits(const nnom_layer_io_t* io, size_t pixels, size_t pixel_bytes) {
  return io->mem == NULL || pixel_bytes == 0 || pixels <= io->mem->size / pixel_bytes;
}

static nnom_status_t run_with(nnom_layer_t* layer, bool (*pool)(const nnpool_nnom_layer*)) {
  const nnom_maxpool_layer_t* self = (const nnom_maxpool_layer_t*)layer;
  const nnom_tensor_t* in = layer->in->tensor;
  const nnom_tensor_t* out = layer->out->tensor;
  const bool global = is_global(layer);
  if (in->num_dim != 3 || out->num_dim != (global ? 1 : 3)) return NN_ARGUMENT_ERROR;
  const nnpool_nnom_layer given = {
      .height = {in->dim[0], global ? 1 : out->dim[0], as_configured(layer, self->kernel.h),
                 as_configured(layer, self->stride.h)},
      .width = {in->dim[1], global ? 1 : out->dim[1], as_configured(layer, self->kernel.w),
                as_configured(layer, self->stride.w)},
      .channels = in->dim[2],
      .output_shift = self->output_shift,
      .same = self->padding_type == PADDING_SAME,
#ifdef NNOM_USING_CHW
      .channels_first = true,
#endif
      .input = in->p_data,
      .output = out->p_data,
  };
  if (in->bitwidth == 16) {
    const size_t pixel = 2 * (size_t)given.channels;
    if (!fits(layer->in, (size_t)given.height.size * given.width.size, pixel) ||
        !fits(layer->out, (size_t)given.height.output_size * given.width.output_size, pixel)) {
      return NN_ARGUMENT_ERROR;
    }
  }
  return pool(&given) ? NN_SUCCESS : NN_ARGUMENT_ERROR;
}

static nnom_status_t run_q7(nnom_layer_t* layer) {
  return run_with(layer, is_max(layer) ? nnpool_nnom_max_q7 : nnpool_nnom_average_q7);
}

static nnom_status_t run_q15(nnom_layer_t* layer) {
  return run_with(layer, is_max(layer) ? nnpool_nnom_max_q15 : nnpool_nnom_average_q15);
}

/// A pooling layer asks for an empty scratch block, and NNoM stops giving out addresses at the
/// first empty block. It has allocated the memory of those after it, so this hands that out.
static void place_stranded_blocks(nnom_model_t* model) {
  uint8_t* next = model->blocks[0].blk;
  if (next == NULL) return;
  for (int i = 0; i < NNOM_BLOCK_NUM; ++i) {
    nnom_mem_block_t* block = &model->blocks[i];
    if (block->blk == NULL && block->size != 0) block->blk = next;
    next += block->size;
  }
  for (nnom_layer_t* layer = model->head; layer != NULL; layer = layer->shortcut) {
    for (nnom_layer_io_t* io = layer->out; io != NULL; io = io->aux) {
      if (io->tensor->p_data == NULL && io->mem != NULL) io->tensor->p_data = io->mem->blk;
    }
  }
}

/// `wide` runs the 16-bit layers. If it is null, they are left alone.
static int attach(nnom_model_t* model, nnom_status_t (*wide)(nnom_layer_t*)) {
  int count = 0;
  for (nnom_layer_t* layer = model == NULL ? NULL : model->head; layer != NULL;
       layer = layer->shortcut) {
    if (!is_max(layer) && !is_global(layer) && layer->type != NNOM_AVGPOOL) continue;
    const bool q15 = layer->in->tensor->bitwidth == 16;
    if (q15 && wide == NULL) continue;
    layer->run = q15 ? wide : run_q7;
    ++count;
  }
  if (count != 0) place_stranded_blocks(model);
  return count;
}

int nnpool_nnom_attach(nnom_model_t* model) { return attach(model, run_q15); }

int nnpool_nnom_attach_q7(nnom_model_t* model) { return attach(model, NULL); }
