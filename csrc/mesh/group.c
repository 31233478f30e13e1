#include "mesh/group.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

/* A group being filled, with a mark for each node and element that it has taken. */
typedef struct {
  lam_context *ctx;
  const lam_mesh *mesh;
  lam_group *group;
  uint8_t *has_node, *has_sides;
} filling;

typedef lam_status filler(const filling *f, lam_listing given);

static void take_node(const filling *f, int32_t node) {
  if (node < 0 || f->has_node[node]) return;
  f->has_node[node] = 1;
  f->group->members[f->group->count++] = node;
}

static void take_side(const filling *f, lam_side side) {
  if (f->has_sides[side.element] >> side.corner & 1) return;
  f->has_sides[side.element] |= 1 << side.corner;
  f->group->sides[f->group->side_count++] = side;
}

static lam_status fill_region(const filling *f, lam_listing given) {
  for (int64_t i = 0; i < given.count; i++) f->has_sides[given.members[i]] = 1;
  for (int32_t e = 0; e < f->mesh->elements; e++)
    if (f->has_sides[e]) f->group->members[f->group->count++] = e;
  return LAM_OK;
}

/* Counts the boundary sides from `node` that have only marked nodes; lists them if it can. */
static int32_t sides_from(const filling *f, int32_t node) {
  const lam_mesh *mesh = f->mesh;
  int32_t found = 0;
  for (int32_t i = mesh->first_user[node]; i < mesh->first_user[node + 1]; i++)
    for (lam_side side = {mesh->users[i], 0}; side.corner < 4; side.corner++) {
      if (!(mesh->exposed[side.element] >> side.corner & 1)) continue;
      int32_t nodes[3];
      int count = lam_mesh_side_nodes(mesh, side, nodes);
      if (nodes[0] != node || !f->has_node[nodes[1]] || !f->has_node[nodes[count - 1]]) continue;
      if (f->group->sides) take_side(f, side);
      found++;
    }
  return found;
}

static lam_status fill_points(const filling *f, lam_listing given) {
  lam_group *group = f->group;
  for (int64_t i = 0; i < given.count; i++) take_node(f, given.members[i]);
  int32_t sides = 0;
  for (int32_t i = 0; i < group->count; i++) sides += sides_from(f, group->members[i]);
  group->sides = lam_alloc(f->ctx, sides, sizeof *group->sides);
  if (!group->sides) return LAM_ENOMEM;
  for (int32_t i = 0; i < group->count; i++) sides_from(f, group->members[i]);
  return LAM_OK;
}

static lam_status fill_boundary(const filling *f, lam_listing given) {
  LAM_TRY(fill_points(f, given));
  lam_group *group = f->group;
  if (group->side_count == 0)
    return lam_fail(f->ctx, LAM_EINVAL, "edge '%s' holds no side of the boundary", given.name);
  for (int32_t s = 0; s < group->side_count; s++) {
    int32_t nodes[3];
    for (int n = lam_mesh_side_nodes(f->mesh, group->sides[s], nodes) - 1; n >= 0; n--)
      f->has_node[nodes[n]] = 2;
  }
  int32_t kept = 0;
  for (int32_t i = 0; i < group->count; i++)
    if (f->has_node[group->members[i]] == 2) group->members[kept++] = group->members[i];
  group->count = kept;
  return LAM_OK;
}

static lam_status fill_segments(const filling *f, lam_listing given) {
  f->group->sides = lam_alloc(f->ctx, given.count, sizeof *f->group->sides);
  f->group->reversed = lam_alloc(f->ctx, given.count, sizeof *f->group->reversed);
  if (!f->group->sides || !f->group->reversed) return LAM_ENOMEM;
  for (int64_t i = 0; i < given.count; i++) {
    const int32_t *ends = given.members + i * given.width;
    lam_side side = lam_mesh_find_side(f->mesh, ends[0], ends[1]);
    if (side.element < 0) side = lam_mesh_find_side(f->mesh, ends[1], ends[0]);
    if (side.element < 0)
      return lam_fail(
          f->ctx, LAM_EINVAL,
          "edge '%s' joins nodes %d and %d, which are not the ends of an element's side",
          given.name, ends[0] + 1, ends[1] + 1);
    int32_t nodes[3];
    lam_mesh_side_nodes(f->mesh, side, nodes);
    f->group->reversed[f->group->side_count] = nodes[0] != ends[0];
    take_side(f, side);
    take_node(f, ends[0]);
    take_node(f, nodes[2]);
    take_node(f, ends[1]);
  }
  return LAM_OK;
}

static lam_status open_group(lam_context *ctx, lam_groups *groups, const char *what,
                             lam_listing given) {
  if (groups->count == LAM_MAX_GROUPS)
    return lam_fail(ctx, LAM_EINVAL, "a mesh has at most %d %ss", LAM_MAX_GROUPS, what);
  if (strlen(given.name) > LAM_MAX_NAME)
    return lam_fail(ctx, LAM_EINVAL, "a name has at most %d bytes, got '%s'", LAM_MAX_NAME,
                    given.name);
  for (int i = 0; i < groups->count; i++)
    if (strcmp(groups->names[i], given.name) == 0)
      return lam_fail(ctx, LAM_EINVAL, "two %ss are named '%s'", what, given.name);
  if (given.count == 0) return lam_fail(ctx, LAM_EINVAL, "%s '%s' is empty", what, given.name);
  lam_group *group = groups->group[groups->count] = lam_calloc(ctx, 1, sizeof *group);
  if (!group) return LAM_ENOMEM;
  snprintf(group->name, sizeof group->name, "%s", given.name);
  groups->names[groups->count++] = group->name;
  group->members = lam_alloc(ctx, given.count, (given.width > 1 ? 3 : 1) * sizeof *group->members);
  return group->members ? LAM_OK : LAM_ENOMEM;
}

static lam_status add(lam_context *ctx, const lam_mesh *mesh, lam_groups *groups, const char *what,
                      lam_listing given, filler *fill) {
  LAM_TRY(open_group(ctx, groups, what, given));
  uint8_t *marks = lam_calloc(ctx, (int64_t)mesh->nodes + mesh->elements, 1);
  if (!marks) return LAM_ENOMEM;
  filling f = {ctx, mesh, groups->group[groups->count - 1], marks, marks + mesh->nodes};
  lam_status status = fill(&f, given);
  lam_free(marks);
  return status;
}

lam_status lam_mesh_add_region(lam_context *ctx, lam_mesh *mesh, lam_listing elements) {
  return add(ctx, mesh, &mesh->regions, "region", elements, fill_region);
}

lam_status lam_mesh_add_points(lam_context *ctx, lam_mesh *mesh, lam_listing nodes) {
  return add(ctx, mesh, &mesh->points, "point set", nodes, fill_points);
}

lam_status lam_mesh_add_edge(lam_context *ctx, lam_mesh *mesh, lam_listing segments) {
  filler *fill = segments.width == 1 ? fill_boundary : fill_segments;
  return add(ctx, mesh, &mesh->edges, "edge", segments, fill);
}
