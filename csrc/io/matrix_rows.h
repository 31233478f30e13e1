/* The rows of numbers in a text file, before they are grouped into frames. */
#ifndef LAM_MATRIX_ROWS_H
#define LAM_MATRIX_ROWS_H

#include "io/matrix.h"
#include "io/table.h"

typedef enum { LAM_AFTER_ROW, LAM_AFTER_GAP, LAM_AFTER_TEXT } lam_row_opening;

typedef struct {
  int64_t line;
  lam_row_opening opening; /* what stands between this row and the one before */
  double number;           /* of the frame that its label opens, or NaN */
  int64_t rest;            /* bytes from the end of the row before to the end of the file */
} lam_matrix_row;

typedef struct {
  lam_array values;       /* f32 [row, col], a view of `cells` without empty columns at the sides */
  lam_matrix_row *rows;   /* one for each row of `values` */
  double width, height;   /* from a line of two numbers above the rows; 0 without one */
  bool commas_only_split; /* commas part whole numbers, and nobody has said that they should */
  bool open_corner;       /* the first cell of `values` is empty in the file */
  float *cells;
} lam_matrix_rows;

/* The caller frees out->rows and out->cells, even on failure. */
lam_status lam_matrix_read_rows(lam_context *ctx, const lam_table *table, lam_matrix_style style,
                                lam_matrix_rows *out);

#endif
