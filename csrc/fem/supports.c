#include "fem/supports.h"

#include <math.h>

#include "base/memory.h"
#include "mesh/parts.h"

/* A rotation moves a node in x by an amount that depends on its y, and the reverse. So it is
 * stopped by two x supports at different heights, or two y supports at different x. */
typedef struct {
  const double *centre; /* of the part's first element */
  double extent;
  bool held[2];
  double first[2]; /* across each axis, where its first support is */
  double lever;    /* the farthest that another is from those */
} hold;

static void add_node(hold *h, const double at[2], const bool fixed[2], bool pinned) {
  for (int axis = 0; axis < 2; axis++) {
    h->extent = fmax(h->extent, fabs(at[axis] - h->centre[axis]));
    if (!fixed[axis] && !pinned) continue;
    if (!h->held[axis]) h->first[axis] = at[!axis];
    h->held[axis] = true;
    h->lever = fmax(h->lever, fabs(at[!axis] - h->first[axis]));
  }
}

static lam_status judge(lam_context *ctx, const hold *h, bool whole) {
  static const char *const MOTIONS[] = {" in x: fix or move an edge in x",
                                        " in y: fix or move an edge in y",
                                        ": it can rotate about its support"};
  if (h->held[0] && h->held[1] && h->lever > 1e-9 * h->extent) return LAM_OK;
  const char *motion = MOTIONS[!h->held[0] ? 0 : !h->held[1] ? 1 : 2];
  if (whole) return lam_fail(ctx, LAM_EINVAL, "the structure is free to move%s", motion);
  return lam_fail(ctx, LAM_EINVAL, "the part at (%g, %g) is free to move%s", h->centre[0],
                  h->centre[1], motion);
}

/* A node that two parts share counts as a support of both. */
static lam_status check_parts(lam_context *ctx, const lam_mesh *mesh, const bool *fixed,
                              lam_joint joint, int32_t *part) {
  int32_t parts = lam_mesh_number_parts(mesh, joint, part);
  hold *holds = lam_calloc(ctx, parts, sizeof *holds);
  if (!holds) return LAM_ENOMEM;
  for (int32_t e = mesh->elements - 1; e >= 0; e--) holds[part[e]].centre = mesh->centre[e];
  for (int32_t n = 0; n < mesh->nodes; n++) {
    const int32_t *users = mesh->users + mesh->first_user[n];
    int32_t count = mesh->first_user[n + 1] - mesh->first_user[n];
    bool shared = false;
    for (int32_t i = 1; i < count; i++) shared |= part[users[i]] != part[users[0]];
    for (int32_t i = 0; i < (shared ? count : count > 0); i++)
      add_node(&holds[part[users[i]]], mesh->node[n], fixed + 2 * n, shared);
  }
  lam_status status = LAM_OK;
  for (int32_t p = 0; p < parts && status == LAM_OK; p++)
    status = judge(ctx, &holds[p], parts == 1);
  lam_free(holds);
  return status;
}

lam_status lam_supports_check(lam_context *ctx, const lam_mesh *mesh, const bool *fixed) {
  int32_t *part = lam_alloc(ctx, mesh->elements, sizeof *part);
  if (!part) return LAM_ENOMEM;
  lam_status status = check_parts(ctx, mesh, fixed, LAM_JOINED_BY_NODES, part);
  if (status == LAM_OK && mesh->columns == 0)
    status = check_parts(ctx, mesh, fixed, LAM_JOINED_BY_SIDES, part);
  lam_free(part);
  return status;
}
