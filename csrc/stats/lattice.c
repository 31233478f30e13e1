#include "stats/lattice.h"

#include <math.h>
#include <string.h>

#include "stats/order.h"

/* Coordinates belong to one line if they are this many times closer than lines are to each other.
 */
static const double SEPARATION = 20;

/* The largest gap between sorted neighbours that counts as rounding. Gaps within lines and gaps
 * between lines differ widely, so this tries the octaves from the widest down and takes the first
 * that leaves narrow groups far apart. A group wider than 1/1000 of the whole is no line, but a
 * patch of the lattice beside a hole. */
static double rounding_gap(const double *sorted, int64_t count) {
  double widest = (sorted[count - 1] - sorted[0]) / 1000;
  for (int octave = 0; octave < 40; octave++) {
    double gap = ldexp(widest, -octave);
    double width = 0;
    double spacing = INFINITY;
    for (int64_t i = 1, start = 0; i < count; i++) {
      double step = sorted[i] - sorted[i - 1];
      if (step > gap && step < spacing) spacing = step;
      if (step > gap) start = i;
      if (sorted[i] - sorted[start] > width) width = sorted[i] - sorted[start];
    }
    if (width <= widest && width * SEPARATION <= spacing) return gap;
  }
  return 0;
}

static int32_t nearest_line(const double *lines, int64_t count, double coordinate) {
  int64_t first = 0;
  for (; count > 1; count -= count / 2) {
    int64_t middle = first + count / 2;
    first = coordinate - lines[middle - 1] > lines[middle] - coordinate ? middle : first;
  }
  return (int32_t)first;
}

lam_status lam_lattice_lines(lam_context *ctx, const double *coordinates, int64_t count,
                             double *lines, int64_t *found, int32_t *line_of) {
  if (count < 1 || count > INT32_MAX)
    return lam_fail(ctx, LAM_EINVAL, "a grid needs 1 to %d points, got %" PRId64, INT32_MAX, count);
  for (int64_t i = 0; i < count; i++)
    if (!isfinite(coordinates[i]))
      return lam_fail(ctx, LAM_EINVAL, "point %" PRId64 " has a coordinate that is not finite",
                      i + 1);
  memcpy(lines, coordinates, (size_t)count * sizeof *lines);
  LAM_TRY(lam_order_sort_f64(ctx, lines, count));
  double gap = rounding_gap(lines, count);
  *found = 0;
  for (int64_t i = 1, start = 0; i <= count; i++) {
    if (i < count && lines[i] - lines[i - 1] <= gap) continue;
    lines[(*found)++] = lines[(start + i) / 2];
    start = i;
  }
  for (int64_t i = 0; i < count; i++) line_of[i] = nearest_line(lines, *found, coordinates[i]);
  return LAM_OK;
}

int64_t lam_lattice_fill(const double *values, const int32_t *row_of, const int32_t *column_of,
                         int64_t count, int64_t rows, int64_t columns, double *nodes) {
  for (int64_t i = 0; i < rows * columns; i++) nodes[i] = NAN;
  for (int64_t i = 0; i < count; i++) {
    double *node = &nodes[row_of[i] * columns + column_of[i]];
    if (!isnan(*node)) return i;
    *node = values[i];
  }
  return -1;
}
