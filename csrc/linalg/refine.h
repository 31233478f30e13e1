/* Solves one vector of systems to a checked accuracy: the factor may be f32, but the solution and
 * its residual are always f64, and a lane is corrected until its residual is small. */
#ifndef LAM_REFINE_H
#define LAM_REFINE_H

#include "base/dispatch.h"
#include "linalg/plan.h"

enum { LAM_MAX_LANES = 16 };

typedef struct {
  const lam_plan *plan;
  const double *start; /* [dof]: a first guess that has the fixed values */
  double slenderness;  /* the factor by which the displacements may err more than the forces */
  int count;           /* systems, in 1..lanes */
  const double *scale[LAM_MAX_LANES]; /* in: [element] */
  const double *load[LAM_MAX_LANES];  /* in: [dof] */
  bool factored;                      /* whether the workspace holds the factors for these scales */
  double *solution[LAM_MAX_LANES];    /* out: [dof] */
  bool accurate[LAM_MAX_LANES];       /* out */
} lam_lane_group;

/* A system's result depends neither on its lane nor on its neighbours. */
typedef struct {
  int lanes;
  size_t (*workspace_bytes)(const lam_plan *plan);
  void (*solve)(lam_lane_group *group, void *workspace);
} lam_lane_solver;

LAM_KERNEL_DECLARE(lam_lane_solver, lam_lane_solver_f32, (void));
LAM_KERNEL_DECLARE(lam_lane_solver, lam_lane_solver_f64, (void));
LAM_KERNEL_DECLARE(lam_lane_solver, lam_lane_solver_single, (void));

#endif
