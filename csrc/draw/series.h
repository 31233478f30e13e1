/* Draws series of any length in files of bounded size. A point that the view cannot show, such as
 * NaN, leaves a gap. */
#ifndef LAM_SERIES_H
#define LAM_SERIES_H

#include "draw/canvas.h"

lam_status lam_draw_line(lam_canvas *canvas, const lam_pen *pen, const lam_view *view,
                         const lam_series *series);

lam_status lam_draw_dots(lam_canvas *canvas, const lam_pen *pen, const lam_view *view,
                         const lam_series *series);

/* Fills the area between two series of one length. */
void lam_draw_band(lam_canvas *canvas, const lam_pen *pen, const lam_view *view,
                   const lam_series *low, const lam_series *high);

#endif
