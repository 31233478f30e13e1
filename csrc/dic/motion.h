/* Displacements on the pixels of a picture, as the virtual camera needs them. */
#ifndef LAM_MOTION_H
#define LAM_MOTION_H

#include "base/array.h"
#include "mesh/mesh.h"

/* For each pixel, the displacement (u, v) of the material point that is seen there; NaN if none. */
typedef struct {
  int64_t rows, columns;
  float *u, *v; /* [row][column] */
} lam_motion;

/* `u` and `v` are finite f64 arrays of the shape of `out`, at least 4 x 4, with any strides: the
 * displacement of the point that starts at each pixel. They are cubic between the pixels, and
 * constant beyond the picture. */
void lam_motion_invert(lam_context *ctx, const lam_array *u, const lam_array *v,
                       const lam_motion *out);

typedef struct {
  const lam_mesh *mesh;            /* of four-node elements */
  const double (*position)[2];     /* [node]: where it is seen, in pixels */
  const double (*displacement)[2]; /* [node], in pixels */
  double reach;                    /* pixels by which the outer elements go on past the boundary */
} lam_mesh_view;

/* Interpolates the displacements of the nodes by the elements' shape functions. */
void lam_motion_of_mesh(lam_context *ctx, const lam_mesh_view *view, const lam_motion *out);

#endif
