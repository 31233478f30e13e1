/* NumPy's .npy files, versions 1 to 3. */
#ifndef LAM_NPY_H
#define LAM_NPY_H

#include <stdio.h>

#include "base/array.h"

/* An open file whose header agrees with its size. */
typedef struct {
  lam_array array; /* type, shape and strides; they cover lam_array_count() items without gaps */
  FILE *file;
  char kind; /* of the stored items, as NumPy names it: 'b', 'i', 'u' or 'f' */
  int size;  /* of a stored item, in bytes */
  bool swapped;
  char path[];
} lam_npy;

/* The caller closes *out, which is NULL on failure. A file of one number gives a vector. */
lam_status lam_npy_open(lam_context *ctx, const char *path, lam_npy **out);

/* Reads the items into `data`, converting them without loss or failing. */
lam_status lam_npy_read(lam_context *ctx, lam_npy *npy, void *data);

void lam_npy_close(lam_npy *npy); /* accepts NULL */

/* What comes before the items, for an array of this type and shape. */
void lam_npy_write_header(FILE *file, const lam_array *array);

/* The array must be contiguous. */
lam_status lam_npy_write(lam_context *ctx, const char *path, const lam_array *array);

#endif
