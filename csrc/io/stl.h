/* The part of a map above a level, extruded into a closed solid, as a binary STL file. */
#ifndef LAM_STL_H
#define LAM_STL_H

#include "base/context.h"

typedef struct {
  const float *values; /* [row][column] at the nodes of an even grid, the bottom row first */
  int64_t rows, columns;
  double level;
  double spacing, thickness; /* mm */
} lam_prism;

/* Returns the size of the file, and writes it unless `out` is NULL. Every edge of the solid belongs
 * to exactly two facets, which give it the same bits. */
size_t lam_stl_extrude(const lam_prism *prism, char *out);

#endif
