/* Reads a solved field, or a sum of its slopes, at nodes or points. */
#ifndef LAM_READOUT_H
#define LAM_READOUT_H

#include "mesh/locate.h"

/* Fills weights[node][component], which starts as zeros: what each of the element's dofs adds. */
typedef void lam_weigher(const void *job, int32_t element, const lam_shape *shape, double *weights);

typedef struct {
  const lam_mesh *mesh;
  int components;
  int64_t samples;
  const double *field;  /* [sample][node][component] */
  const double *factor; /* [sample][element], by which the reading is multiplied; or NULL */
  lam_weigher *weigh;   /* NULL for the value of `component` itself */
  const void *job;
  int component;
} lam_readout;

/* Fills out[sample][place] with the mean over the elements in which the place lies. */
lam_status lam_read_out(lam_context *ctx, const lam_readout *readout, lam_places places,
                        double *out);

#endif
