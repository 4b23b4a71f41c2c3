// The part of NNoM's interface that the adapter uses, so that it can be tested without NNoM.
#ifndef NNPOOL_TESTS_MCU_STANDINS_NNOM_H_
#define NNPOOL_TESTS_MCU_STANDINS_NNOM_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NNOM_BLOCK_NUM 4

typedef enum { NN_SUCCESS = 0, NN_ARGUMENT_ERROR = -1 } nnom_status_t;
typedef enum { PADDING_VALID, PADDING_SAME } nnom_padding_t;
typedef enum {
  NNOM_INPUT,
  NNOM_MAXPOOL,
  NNOM_GLOBAL_MAXPOOL,
  NNOM_AVGPOOL,
  NNOM_GLOBAL_AVGPOOL,
  NNOM_SUMPOOL
} nnom_layer_type_t;

typedef struct {
  uint16_t h, w, c;
} nnom_3d_shape_t;

typedef struct {
  void* p_data;
  uint16_t* dim;
  uint8_t num_dim;
  uint8_t bitwidth;
} nnom_tensor_t;

typedef struct {
  void* blk;
  size_t size;
} nnom_mem_block_t;

typedef struct nnom_layer_io {
  nnom_tensor_t* tensor;
  nnom_mem_block_t* mem;
  struct nnom_layer_io* aux;
} nnom_layer_io_t;

typedef struct nnom_layer {
  nnom_layer_type_t type;
  nnom_layer_io_t* in;
  nnom_layer_io_t* out;
  struct nnom_layer* shortcut;
  nnom_status_t (*run)(struct nnom_layer* layer);
  const void* config;
} nnom_layer_t;

typedef struct {
  nnom_layer_t super;
  nnom_3d_shape_t kernel;
  nnom_3d_shape_t stride;
  nnom_padding_t padding_type;
  int16_t output_shift;
} nnom_maxpool_layer_t;

typedef struct _nnom_model {  // NOLINT(bugprone-reserved-identifier)
  nnom_layer_t* head;
  nnom_mem_block_t blocks[NNOM_BLOCK_NUM];
} nnom_model_t;

#endif  // NNPOOL_TESTS_MCU_STANDINS_NNOM_H_
