/* The displacements of an elasticity problem for a batch of moduli, and what follows from them. */
#ifndef LAM_SOLUTION_H
#define LAM_SOLUTION_H

#include "base/array.h"
#include "fem/elastic.h"
#include "mesh/locate.h"

typedef struct lam_solution {
  int references;
  struct lam_solution *first; /* the first load case, which holds the memory of all; NULL in that */
  lam_elastic *problem;
  int64_t samples;
  bool batched;         /* whether the moduli had a sample axis */
  lam_dtype dtype;      /* of strains and stresses at centres */
  const double *load;   /* [dof] */
  double *moduli;       /* [sample][element] */
  double *displacement; /* [sample][dof] */
} lam_solution;

/* Solves every load case and gives the first. `moduli` is [sample, element] or [element];
 * `precision` is LAM_F32 or LAM_F64. Release *out with lam_solution_free, after a failure too. */
lam_status lam_solution_create(lam_context *ctx, lam_elastic *problem, const lam_array *moduli,
                               lam_dtype precision, lam_solution **out);

/* Any case, from the first. Release *out with lam_solution_free. */
lam_status lam_solution_case(lam_context *ctx, lam_solution *first, int64_t index,
                             lam_solution **out);

void lam_solution_free(lam_solution *solution); /* accepts NULL */

typedef enum { LAM_DISPLACEMENT, LAM_STRAIN, LAM_STRESS } lam_quantity;

typedef struct {
  lam_quantity quantity;
  int component; /* an axis, or a lam_component */
} lam_request;

/* Fills out[sample][element], of the solution's dtype, with a strain or stress at the centres. */
lam_status lam_solution_at_centres(lam_context *ctx, const lam_solution *solution,
                                   lam_request request, void *out);

/* Fills out[sample][place]. */
lam_status lam_solution_at(lam_context *ctx, const lam_solution *solution, lam_request request,
                           lam_places places, double *out);

/* Fills out[sample][element] with u^T K_e u, modulus included. */
void lam_solution_energy(lam_context *ctx, const lam_solution *solution, double *out);

/* Fills out[sample] with load . u */
void lam_solution_compliance(const lam_solution *solution, double *out);

/* Fills out[sample] with the force along `axis` that the supports apply to the edge's nodes. */
lam_status lam_solution_reaction(lam_context *ctx, const lam_solution *solution,
                                 const lam_group *edge, int axis, double *out);

#endif
