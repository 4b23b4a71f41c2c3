// The example of the NNoM drop-in. The model is Input, MaxPool, Output as NNoM compiles it: the
// pool's empty scratch block leaves the output's block without an address.
#include "board.h"
#include "nnom.h"
#include "nnpool_nnom.h"

static int8_t memory[8] = {1, 2, 3, 4};
static nnom_maxpool_layer_t pool;

static nnom_model_t* nnom_model_create(void) {
  static nnom_model_t model = {&pool.super, {{memory, 4}, {NULL, 0}, {NULL, 4}}};
  static uint16_t shapes[2][3] = {{2, 2, 1}, {1, 1, 1}};
  static nnom_tensor_t tensors[] = {{memory, shapes[0], 3, 8}, {NULL, shapes[1], 3, 8}};
  static nnom_layer_io_t ends[] = {{tensors, model.blocks, NULL},
                                   {tensors + 1, model.blocks + 2, NULL}};
  pool = (nnom_maxpool_layer_t){.super = {.type = NNOM_MAXPOOL, .in = ends, .out = ends + 1},
                                .kernel = {2, 2, 1},
                                .stride = {2, 2, 1}};
  return &model;
}

void board_main(void) {
  nnom_model_t* model = nnom_model_create();
  const int layers = nnpool_nnom_attach(model);

  board_expect(layers == 1 && pool.super.run(&pool.super) == NN_SUCCESS && memory[4] == 4);
  board_expect(nnpool_nnom_attach(NULL) == 0);
}
