/* Draws more dots than a vector file should hold, as one picture. Dots are first counted by the
 * pixel of their centre, so that the cost of inking them does not grow with their number. */
#ifndef LAM_STIPPLE_H
#define LAM_STIPPLE_H

#include "draw/canvas.h"

typedef struct {
  lam_canvas *canvas;
  lam_picture picture; /* holds the counts until they are inked */
} lam_stipple;

/* After success, lam_stipple_finish must follow. */
lam_status lam_stipple_start(lam_canvas *canvas, const lam_box *box, lam_stipple *out);

/* Ignores a dot outside the box. */
static inline void lam_stipple_add(lam_stipple *stipple, lam_xy p) {
  const lam_picture *picture = &stipple->picture;
  double column = p.x * stipple->canvas->resolution - (double)picture->left;
  double row = p.y * stipple->canvas->resolution - (double)picture->top;
  if (column >= 0 && column < (double)picture->columns && row >= 0 && row < (double)picture->rows)
    picture->pixels[(int64_t)row * picture->columns + (int64_t)column]++;
}

/* Draws the dots, each as wide as the pen, and releases the stipple. */
lam_status lam_stipple_finish(lam_stipple *stipple, const lam_pen *pen);

#endif
