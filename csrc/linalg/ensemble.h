/* Solves many systems of one family: one in each SIMD lane, and one vector on each core. */
#ifndef LAM_ENSEMBLE_H
#define LAM_ENSEMBLE_H

#include "linalg/system.h"

typedef enum {
  LAM_SOLVE_F32,  /* on lanes, for two dofs in a node; what f32 cannot resolve is done in f64 */
  LAM_SOLVE_F64,  /* on lanes */
  LAM_SOLVE_ALONE /* in f64, one after another, in the memory of one system */
} lam_solve_mode;

typedef struct lam_ensemble lam_ensemble;

/* Borrows `system`. Release *out with lam_ensemble_free, after a failure too. */
lam_status lam_ensemble_create(lam_context *ctx, const lam_system *system, lam_ensemble **out);

void lam_ensemble_free(lam_ensemble *ensemble); /* accepts NULL */

typedef struct {
  int64_t count, cases;
  const double *scales; /* [count][element], none negative */
  const double *loads;  /* [case][dof], or [case][count][dof] with `own_loads` */
  bool own_loads;
  bool same_scales;  /* as in the last call, whose factors may then serve again */
  double *solutions; /* [case][count][dof] */
} lam_systems;

/* Each system is factorised once for all its cases. Its result does not depend on the others or on
 * the thread count. Working memory is kept for the next call. */
lam_status lam_ensemble_solve(lam_context *ctx, lam_ensemble *ensemble, lam_solve_mode mode,
                              const lam_systems *systems);

#endif
