/* Recovers the lines of a rectangular lattice from the rounded coordinates of its points. */
#ifndef LAM_LATTICE_H
#define LAM_LATTICE_H

#include "base/context.h"

/* Groups `count` finite coordinates into lines, which need not be evenly spaced. Writes the lines,
 * ascending, to the first *found items of `lines`, and each point's line, from 0, to `line_of`.
 * Both have room for `count` items. */
lam_status lam_lattice_lines(lam_context *ctx, const double *coordinates, int64_t count,
                             double *lines, int64_t *found, int32_t *line_of);

/* Fills `nodes`, of `rows` by `columns`, with the points' values and with NaN elsewhere. Returns a
 * point that falls on the node of an earlier one, or -1. */
int64_t lam_lattice_fill(const double *values, const int32_t *row_of, const int32_t *column_of,
                         int64_t count, int64_t rows, int64_t columns, double *nodes);

#endif
