/* What the LSTM layer shares with its kernels.
 *
 * A step multiplies the operand z = (h, x, 1) by one matrix that stacks the recurrent weights, the
 * input weights and the bias. The units are taken in blocks of one vector, and the four gates of a
 * block lie side by side, so that one tile of the product holds all that its cells need. */
#ifndef LAM_LSTM_H
#define LAM_LSTM_H

#include "nn/layer.h"

enum { LAM_GATE_INPUT, LAM_GATE_FORGET, LAM_GATE_CANDIDATE, LAM_GATE_OUTPUT, LAM_GATES };

/* Sizes and offsets, in floats. */
typedef struct {
  int64_t inputs, units, steps;
  int64_t lanes, padded; /* the units of a block, and of all blocks */
  int64_t depth;         /* of z */
  /* A sample's workspace is a row of records. Record t holds step t's gates, which the backward
   * pass turns into their gradients; then the cells and the z that the step starts from. Training
   * keeps steps + 1 records, and prediction takes turns with two. */
  int64_t cells, operand, record, records;
  /* The layer's shared memory starts with the stacked matrix, as [block][depth][gate][lane] and in
   * units of -ln 2. In training, these follow; a "column" is a [block][gate][lane]. */
  int64_t recurrent; /* the recurrent weights, as [block / 4][column][4 blocks] */
  int64_t input;     /* the input weights, as [column][input] */
  int64_t gradient;  /* of the stacked matrix, as [depth][column] */
  int64_t shared;    /* the size of it all */
} lam_lstm_layout;

LAM_KERNEL_DECLARE(void, lam_lstm_forward, (const lam_lstm_layout *layout, const lam_pass *pass));

/* Leaves the gradients of the gates' arguments in the records, and zeros in the last record's. */
LAM_KERNEL_DECLARE(void, lam_lstm_backward, (const lam_lstm_layout *layout, const lam_pass *pass));

#endif
