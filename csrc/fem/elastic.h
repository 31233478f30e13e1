/* A plane elasticity problem with everything settled but the modulus of each element.
 * Dof 2n is the x displacement of node n, and 2n + 1 its y displacement. */
#ifndef LAM_ELASTIC_H
#define LAM_ELASTIC_H

#include "fem/quad.h"
#include "linalg/ensemble.h"
#include "mesh/mesh.h"

typedef struct {
  double poisson, thickness;
  bool plane_strain;
} lam_section;

typedef struct {
  int references;
  lam_mesh *mesh;
  lam_section section;
  lam_law law;
  lam_system system;
  lam_strain_matrix *centre_strain; /* [kind] */
  lam_ensemble *ensemble;           /* made by the first solve */
} lam_elastic;

/* An unsupported, unloaded problem. Release *out with lam_elastic_free, after a failure too. */
lam_status lam_elastic_create(lam_context *ctx, lam_mesh *mesh, lam_section section,
                              lam_elastic **out);

/* Prescribes the displacement along `axis` of the edge's nodes to values[i * stride]. */
lam_status lam_elastic_prescribe(lam_context *ctx, lam_elastic *problem, const lam_group *edge,
                                 int axis, const double *values, int64_t stride);

/* Spreads a total force evenly along the edge. */
void lam_elastic_load(lam_elastic *problem, const lam_group *edge, int axis, double force);

/* Fails, naming the motion, unless the supports stop every rigid one. */
lam_status lam_elastic_check_supports(lam_context *ctx, const lam_elastic *problem);

/* Takes one more reference, which lam_elastic_free gives back. */
lam_elastic *lam_elastic_share(lam_elastic *problem);

/* Frees the solver's working memory, which solutions do not need. */
void lam_elastic_rest(lam_elastic *problem);

void lam_elastic_free(lam_elastic *problem); /* accepts NULL */

#endif
