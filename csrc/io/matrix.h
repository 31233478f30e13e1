/* Frames saved as text: a line for each row of pixels, under any number of titles. */
#ifndef LAM_MATRIX_H
#define LAM_MATRIX_H

#include "base/array.h"

typedef struct {
  char separator; /* or 0 to find it */
  char decimal;   /* '.' or ',', or 0 to accept whichever the file keeps to */
  int64_t rows;   /* of a frame, where a header or another file tells; or 0 */
} lam_matrix_style;

typedef struct {
  lam_array frames; /* f32 [frame, row, col], a view of `cells` */
  double *numbers;  /* of each frame, from labels such as "Frame 7"; NaN without one */
  double *rests;    /* of each frame but the first: bytes from its titles to the end of the file */
  float *cells;
} lam_matrix;

/* A label, a title or an empty line parts one frame from the next. The caller frees *out, which is
 * NULL on failure. */
lam_status lam_matrix_read(lam_context *ctx, const char *path, lam_matrix_style style,
                           lam_matrix **out);

void lam_matrix_free(lam_matrix *matrix); /* accepts NULL */

/* Fills `frames`, [frame, row, col], from as many files of one frame each. */
lam_status lam_matrix_read_files(lam_context *ctx, const char *const paths[],
                                 lam_matrix_style style, const lam_array *frames);

#endif
