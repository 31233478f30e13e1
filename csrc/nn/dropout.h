/* The kernel of the dropout layer. */
#ifndef LAM_DROPOUT_H
#define LAM_DROPOUT_H

#include "base/dispatch.h"

/* Whether an item is dropped is a pure function of the key and the item's place in the batch. */
typedef struct {
  uint32_t key[2];
  double rate;
  int64_t first, count;
} lam_mask;

/* Zeroes the dropped items, and divides the others by 1 - rate. */
LAM_KERNEL_DECLARE(void, lam_mask_apply, (lam_mask mask, const float *from, float *to));

#endif
