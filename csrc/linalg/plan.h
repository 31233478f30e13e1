/* The symbolic half of a multifrontal Cholesky factorisation: what is eliminated where.
 * One plan serves every system of the family, in any precision and on any instruction set.
 *
 * A dof's slot is its place in the order of elimination. The dofs of a node have consecutive
 * slots, and nodes that are wholly fixed take those after the unknowns. The fixed dof of any other
 * node is held by an infinite stiffness, which leaves it exactly zero. */
#ifndef LAM_PLAN_H
#define LAM_PLAN_H

#include "linalg/system.h"

/* Kernels take rows in pairs, so a front's index lists go on this far past their ends, with -1. */
enum { LAM_FRONT_OVERHANG = 1 };

/* The dense matrix of one part of the mesh. Its first `pivots` rows belong to unknowns that touch
 * no element outside the part, and are eliminated here; the rest go up to the parent. */
typedef struct {
  int32_t size, pivots;
  int32_t *slot;      /* [row], rising */
  int32_t child[2];   /* earlier fronts, or -1 for a leaf */
  int32_t *source[2]; /* [row]: the same unknown's row in each child, or -1 */
  int32_t begin, end; /* the part's elements */
} lam_front;

typedef struct {
  int32_t index, kind; /* in the system */
} lam_planned_element;

/* A node of an element starts at its dof `local`, and at row `row` of its leaf or -1 if fixed. */
typedef struct {
  int16_t local, row;
} lam_placement;

typedef struct {
  const lam_system *system;
  int32_t unknowns, front_count, largest_front;
  int32_t *slot;                 /* [dof] */
  bool *held;                    /* [slot] */
  lam_planned_element *elements; /* leaf by leaf */
  int32_t *element_slot;         /* [planned element][width] */
  lam_placement *placement;      /* [planned element][node], by falling row */
  lam_front *fronts;             /* children before their parents */
} lam_plan;

/* Borrows `system`. Release *out with lam_plan_free, after a failure too. */
lam_status lam_plan_create(lam_context *ctx, const lam_system *system, lam_plan **out);

void lam_plan_free(lam_plan *plan); /* accepts NULL */

#endif
