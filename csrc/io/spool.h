/* A stack of equal arrays that grows on disk, for results too large to hold in memory. */
#ifndef LAM_SPOOL_H
#define LAM_SPOOL_H

#include <stdio.h>

#include "base/array.h"

typedef struct {
  lam_array stack; /* type and shape only; the first axis counts the arrays */
  FILE *file;      /* has no name, so that it goes with the process however that ends */
} lam_spool;

/* Takes its room in `folder`. The caller closes *out, which is NULL on failure. */
lam_status lam_spool_open(lam_context *ctx, const char *folder, lam_spool **out);

/* The array must be contiguous, and of the first one's type and shape. */
lam_status lam_spool_append(lam_context *ctx, lam_spool *spool, const lam_array *array);

/* Writes the stack as a .npy file. */
lam_status lam_spool_save(lam_context *ctx, const lam_spool *spool, const char *path);

void lam_spool_close(lam_spool *spool); /* accepts NULL */

#endif
