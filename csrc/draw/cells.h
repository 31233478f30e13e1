/* Draws a grid of coloured cells at the canvas's resolution, however many there are. */
#ifndef LAM_CELLS_H
#define LAM_CELLS_H

#include "draw/canvas.h"

typedef struct {
  const double *values; /* [row, column] */
  int64_t rows, columns;
  const double *x_edges, *y_edges; /* columns + 1 and rows + 1, each rising or falling */
  const int32_t *colours;          /* 0xRRGGBB, spread evenly from low to high; at least one */
  int64_t colour_count;
  double low, high;
  double opacity; /* from 0 to 1 */
} lam_cells;

/* A pixel shows the mean of its finite cells, and stays clear if most of them are not finite. */
lam_status lam_draw_cells(lam_canvas *canvas, const lam_view *view, const lam_cells *cells);

#endif
