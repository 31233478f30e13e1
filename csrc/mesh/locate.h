/* Finds where places lie in the elements, so that a field can be read there. */
#ifndef LAM_LOCATE_H
#define LAM_LOCATE_H

#include "mesh/mesh.h"

typedef struct {
  int64_t count;
  const double (*point)[2]; /* NULL for the mesh's nodes */
} lam_places;

/* A place on a side or a node lies in several elements, whose shares sum to 1. */
typedef struct {
  int64_t place;
  int32_t element;
  double share;
  lam_shape shape;
} lam_sighting;

typedef void lam_visitor(void *job, const lam_sighting *sighting);

/* Visits each element of each place. A point just outside, as on a curve that the sides only
 * approach, belongs to the nearest element; one farther out is an error. */
lam_status lam_locate(lam_context *ctx, const lam_mesh *mesh, lam_places places, lam_visitor *visit,
                      void *job);

#endif
