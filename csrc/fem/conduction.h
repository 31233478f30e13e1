/* Plane conduction in a slice 1 m deep, on a mesh in mm; all else is SI. One solve finds T from
 *
 *   rate C (T - history) + K T + integral over the surfaces of (film T + emission T^4) = load.
 *
 * The system's elements are the mesh's for K, the surfaces' sides, and the mesh's again for C. One
 * sample shares its matrices with no other, so it does without the last and adds C to the first. */
#ifndef LAM_CONDUCTION_H
#define LAM_CONDUCTION_H

#include "linalg/ensemble.h"
#include "mesh/locate.h"

#define LAM_METRES_PER_MM 1e-3

typedef struct {
  const lam_group *edge;
  double film, emission;
} lam_surface;

typedef struct {
  int64_t samples;
  const double *conductivity, *capacity; /* [sample][element]; the capacity may be NULL */
  int surface_count;
  lam_surface surfaces[4 * LAM_MAX_GROUPS];
} lam_conductor;

typedef struct {
  lam_mesh *mesh;
  lam_conductor body;     /* with its own copies of the arrays */
  int32_t first_store;    /* the system's first element of C */
  int32_t shapes, *shape; /* [element]: the kind of its K; that of its C is `shapes` later */
  lam_system system; /* the caller sets `fixed` before the first solve, and `value` before any */
  double *load;      /* [node], in W; set by the caller */
  double *scales, *loads; /* [sample][system element], [sample][node] */
  double factored_rate;   /* NaN if the last factors cannot serve again */
  lam_ensemble *ensemble;
} lam_conduction;

static inline bool lam_conduction_adds_stores(const lam_conductor *body) {
  return body->capacity && body->samples == 1;
}

/* Release *out with lam_conduction_free, after a failure too. */
lam_status lam_conduction_create(lam_context *ctx, lam_mesh *mesh, const lam_conductor *body,
                                 lam_conduction **out);

void lam_conduction_free(lam_conduction *problem); /* accepts NULL */

/* Fails, naming the part, unless heat can leave each one, as a steady state needs. */
lam_status lam_conduction_check_outlets(lam_context *ctx, const lam_conduction *problem);

/* Emission is linearised about `guess`. That, `history` and `out` are [sample][node]. */
lam_status lam_conduction_solve(lam_context *ctx, lam_conduction *problem, double rate,
                                const double *history, const double *guess, double *out);

/* Fills out[sample][place] with the heat flux along `axis`, or for -1 with the temperature. A node
 * in no element has NaN. */
lam_status lam_conduction_read(lam_context *ctx, const lam_conduction *problem,
                               const double *temperature, int axis, lam_places places, double *out);

#endif
