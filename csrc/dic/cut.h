/* Subsets cut at the edges of the pictures and of the region. */
#ifndef LAM_CUT_H
#define LAM_CUT_H

#include "dic/tracker.h"

/* Pixels this near a picture's edge would be interpolated from its mirror image. */
enum { LAM_PICTURE_EDGE = 2 };

typedef struct {
  const lam_footprint *shape;
  int terms;
  const lam_warp *guess; /* NULL, or also cut what this takes out of the deformed picture */
  bool at_rectangle;     /* the mask always cuts; the rectangle only on request */
} lam_cutting;

/* Gathers the node's subset on the workbench: those of the shape's pixels that are not cut and are
 * connected to the centre. False if too few are left. */
bool lam_cut_subset(const lam_context *ctx, const lam_tracker *tracker, int32_t node,
                    lam_cutting how, lam_workbench *bench);

/* Cuts the node's subset on the worker's bench, and matches it from how.guess. */
lam_fit lam_cut_and_fit(const lam_context *ctx, lam_tracker *tracker, const lam_spline *deformed,
                        int32_t node, lam_cutting how, int patience, int worker);

/* Whether the node's whole subset may reach past the rectangle, inside the picture. */
bool lam_cut_by_rectangle(const lam_tracker *tracker, int32_t node);

#endif
