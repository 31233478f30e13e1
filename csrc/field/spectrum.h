/* The eigenpairs of the correlation matrix of some of a field's points. */
#ifndef LAM_SPECTRUM_H
#define LAM_SPECTRUM_H

#include "field/options.h"

typedef struct {
  int32_t count, step;      /* the points 0, step, 2 step, ... */
  double *vectors, *values; /* [mode][point] and [mode], by rising eigenvalue; in one block */
} lam_spectrum;

/* Of R P R, where `root` [point] holds R, or is NULL. A mode that is lost in rounding has the value
 * 0, and may have no vector but zeros. The caller frees `vectors`, after a failure too. */
lam_status lam_spectrum_find(lam_context *ctx, const lam_mesh *mesh, const lam_kl_options *options,
                             const float *root, lam_spectrum *spectrum);

#endif
