/* Rows of numbers as text, with commas between them and a decimal point whatever the locale. */
#ifndef LAM_CSV_H
#define LAM_CSV_H

#include "base/array.h"

enum { LAM_CSV_CELL_BYTES = 24 }; /* at most, with what follows the cell */

/* Writes a [row, col] array, and returns the length. An f32 gets the digits that it needs to read
 * back the same, and any other type up to 14. NaN is "nan". */
size_t lam_csv_format(const lam_array *values, char *out);

#endif
