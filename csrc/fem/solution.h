/* The displacements of an elasticity problem for a batch of moduli, and what follows from them. */
#ifndef LAM_SOLUTION_H
#define LAM_SOLUTION_H

#include "base/array.h"
#include "fem/elastic.h"

typedef struct {
  lam_elastic *problem;
  int64_t samples;
  bool batched;         /* whether the moduli had a sample axis */
  lam_dtype dtype;      /* of strains and stresses */
  double *moduli;       /* [sample][element] */
  double *displacement; /* [sample][dof] */
} lam_solution;

/* `moduli` is [sample, element] or [element]; `precision` is LAM_F32 or LAM_F64.
 * Release *out with lam_solution_free, after a failure too. */
lam_status lam_solution_create(lam_context *ctx, lam_elastic *problem, const lam_array *moduli,
                               lam_dtype precision, lam_solution **out);

void lam_solution_free(lam_solution *solution); /* accepts NULL */

typedef enum { LAM_XX, LAM_YY, LAM_XY, LAM_ZZ } lam_component;

/* Both fill out[sample][element], of the solution's dtype, with values at the elements' centres.
 * The shear strain is the tensor's: half the engineering one. */
void lam_solution_strain(lam_context *ctx, const lam_solution *solution, lam_component component,
                         void *out);
void lam_solution_stress(lam_context *ctx, const lam_solution *solution, lam_component component,
                         void *out);

/* Fills out[sample] with the force along `axis` that the supports apply to the edge's nodes. */
lam_status lam_solution_reaction(lam_context *ctx, const lam_solution *solution,
                                 const lam_group *edge, int axis, double *out);

#endif
