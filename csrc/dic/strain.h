/* Strain from displacements on a grid, by fitting a plane to the nodes within a radius. */
#ifndef LAM_STRAIN_H
#define LAM_STRAIN_H

#include "base/context.h"

enum { LAM_MAX_STRAIN_RADIUS = 200 };

typedef struct {
  int64_t rows, columns;
  const double *u, *v;  /* [row][column]; NaN where missing */
  const uint8_t *links; /* NULL, or as in lam_match_arrays */
  double step;          /* between nodes, in the unit of the displacements */
  double radius;        /* in nodes */
  bool green_lagrange;
  double *exx, *eyy, *exy; /* out; the shear strain is the tensor's */
} lam_strain_job;

/* A window holds only the nodes that connect to its centre within it, so it never spans a crack or
 * a hole. Where too few are left, or they lie nearly in a line, the strain is NaN. */
lam_status lam_strain(lam_context *ctx, const lam_strain_job *job);

#endif
