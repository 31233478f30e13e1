/* A family of sparse symmetric systems that differ only in one factor for each element:
 *
 *   K u = load,   K = sum over elements e of scale[e] * matrix[kind[e]],   u = value where fixed.
 */
#ifndef LAM_SYSTEM_H
#define LAM_SYSTEM_H

#include "base/context.h"

/* Kernels are unrolled for the usual width, that of a four-node element in elasticity. */
enum { LAM_USUAL_WIDTH = 8, LAM_MAX_WIDTH = 18, LAM_MAX_COMPONENTS = 2 };

typedef struct {
  int32_t dofs, elements;
  int components; /* dofs in a node, which are consecutive */
  int width;      /* dofs in an element; a smaller one repeats some, with zeros in its matrix */
  bool slides;    /* whether no element resists an equal change of its even dofs, or its odd ones */
  int32_t *dof;   /* [element][width] */
  double (*centre)[2]; /* [element]; guides the order of elimination */
  int32_t *kind;       /* [element] */
  double *matrix;      /* [kind][width][width] */
  bool *fixed;         /* [dof] */
  double *value;       /* [dof]; 0 where not fixed */
} lam_system;

static inline int32_t *lam_system_dofs(const lam_system *system, int64_t element) {
  return system->dof + element * system->width;
}

static inline double *lam_system_matrix(const lam_system *system, int64_t kind) {
  return system->matrix + kind * system->width * system->width;
}

#endif
