/* A family of sparse symmetric systems that differ only in one factor for each element:
 *
 *   K u = load,   K = sum over elements e of scale[e] * matrix[kind[e]],   u = value where fixed.
 */
#ifndef LAM_SYSTEM_H
#define LAM_SYSTEM_H

#include "base/context.h"

enum { LAM_ELEMENT_DOFS = 8 };

typedef double lam_element_matrix[LAM_ELEMENT_DOFS][LAM_ELEMENT_DOFS];

typedef struct {
  int32_t dofs, elements;
  int32_t (*dof)[LAM_ELEMENT_DOFS]; /* [element] */
  double (*centre)[2];              /* [element]; guides the order of elimination */
  int32_t *kind;                    /* [element] */
  lam_element_matrix *matrix;       /* [kind] */
  bool *fixed;                      /* [dof] */
  double *value;                    /* [dof]; 0 where not fixed */
  double *load;                     /* [dof] */
} lam_system;

#endif
