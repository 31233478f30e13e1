/* What a random field is asked to be. */
#ifndef LAM_FIELD_OPTIONS_H
#define LAM_FIELD_OPTIONS_H

#include "mesh/mesh.h"

/* With a = dx / length[0] and b = dy / length[1]: */
typedef enum {
  LAM_SQUARED_EXPONENTIAL, /* exp(-a^2 - b^2) */
  LAM_EXPONENTIAL,         /* exp(-|a| - |b|) */
  LAM_RADIAL_EXPONENTIAL,  /* exp(-sqrt(a^2 + b^2)); not separable */
} lam_correlation;

typedef struct {
  const lam_group *region; /* NULL for the whole mesh */
  lam_correlation kernel;
  double length[2];
  double share;  /* of the variance to keep */
  int64_t terms; /* to keep instead, unless 0 */
} lam_kl_options;

static inline int32_t lam_kl_points(const lam_mesh *mesh, const lam_kl_options *options) {
  return options->region ? options->region->count : mesh->elements;
}

static inline int32_t lam_kl_element(const lam_kl_options *options, int32_t point) {
  return options->region ? options->region->members[point] : point;
}

#endif
