#include "mesh/mesh.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

static lam_status add_group(lam_context *ctx, lam_groups *groups, const char *name, int32_t count,
                            int32_t **members) {
  if (groups->count == LAM_MAX_GROUPS)
    return lam_fail(ctx, LAM_EINVAL, "a mesh has at most %d regions", LAM_MAX_GROUPS);
  if (strlen(name) > LAM_MAX_NAME)
    return lam_fail(ctx, LAM_EINVAL, "a region's name has at most %d bytes", LAM_MAX_NAME);
  for (int i = 0; i < groups->count; i++)
    if (strcmp(groups->names[i], name) == 0)
      return lam_fail(ctx, LAM_EINVAL, "two regions are named '%s'", name);
  lam_group *group = &groups->group[groups->count];
  *members = group->members = lam_alloc(ctx, count, sizeof *group->members);
  if (!group->members) return LAM_ENOMEM;
  group->count = count;
  snprintf(group->name, sizeof group->name, "%s", name);
  groups->names[groups->count++] = group->name;
  return LAM_OK;
}

static lam_status add_regions(lam_context *ctx, lam_mesh *mesh, const lam_mesh_grid *grid) {
  int32_t placed = 0;
  for (int number = 1; grid->region_names[number - 1]; number++) {
    const char *name = grid->region_names[number - 1];
    int32_t count = 0;
    for (int32_t e = 0; e < mesh->elements; e++) count += grid->region[e] == number;
    if (count == 0) return lam_fail(ctx, LAM_EINVAL, "region '%s' holds no element", name);
    int32_t *members = NULL;
    LAM_TRY(add_group(ctx, &mesh->regions, name, count, &members));
    for (int32_t e = 0; e < mesh->elements; e++)
      if (grid->region[e] == number) *members++ = e;
    placed += count;
  }
  if (placed == mesh->elements) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL, "%d elements are in no region", mesh->elements - placed);
}

static lam_status add_edges(lam_context *ctx, lam_mesh *mesh) {
  int32_t across = mesh->columns + 1;
  int32_t top = mesh->rows * across;
  const struct {
    const char *name;
    int32_t first, step, count;
  } edges[] = {
      {"bottom", 0, 1, across},
      {"top", top, 1, across},
      {"left", 0, across, mesh->rows + 1},
      {"right", mesh->columns, across, mesh->rows + 1},
      {"bottom_left", 0, 0, 1},
      {"bottom_right", mesh->columns, 0, 1},
      {"top_left", top, 0, 1},
      {"top_right", top + mesh->columns, 0, 1},
  };
  for (size_t k = 0; k < sizeof edges / sizeof *edges; k++) {
    int32_t *members = NULL;
    LAM_TRY(add_group(ctx, &mesh->edges, edges[k].name, edges[k].count, &members));
    for (int32_t i = 0; i < edges[k].count; i++) members[i] = edges[k].first + i * edges[k].step;
  }
  return LAM_OK;
}

/* A bilinear element's Jacobian is positive everywhere if every corner turns left. */
static bool is_convex(const lam_mesh *mesh, const int32_t corner[4]) {
  for (int i = 0; i < 4; i++) {
    const double *a = mesh->node[corner[i]];
    const double *b = mesh->node[corner[(i + 1) % 4]];
    const double *c = mesh->node[corner[(i + 2) % 4]];
    double turn = (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0]);
    if (!(turn > 0) || !isfinite(turn)) return false;
  }
  return true;
}

static lam_status connect(lam_context *ctx, lam_mesh *mesh) {
  int32_t across = mesh->columns + 1;
  for (int32_t e = 0; e < mesh->elements; e++) {
    int32_t row = e / mesh->columns;
    int32_t first = e + row;
    const int32_t corner[4] = {first, first + 1, first + across + 1, first + across};
    if (!is_convex(mesh, corner))
      return lam_fail(
          ctx, LAM_EINVAL,
          "the element in row %d, column %d is flat, tangled or not finite; x must rise "
          "along a row of nodes and y from row to row",
          row + 1, e % mesh->columns + 1);
    memcpy(mesh->corner[e], corner, sizeof corner);
    for (int axis = 0; axis < 2; axis++)
      mesh->centre[e][axis] = ((mesh->node[corner[0]][axis] + mesh->node[corner[2]][axis]) +
                               (mesh->node[corner[1]][axis] + mesh->node[corner[3]][axis])) /
                              4;
  }
  return LAM_OK;
}

lam_status lam_mesh_structured(lam_context *ctx, const lam_mesh_grid *grid, lam_mesh **out) {
  *out = NULL;
  if (grid->rows < 1 || grid->columns < 1 || grid->rows > LAM_MAX_ELEMENTS / grid->columns)
    return lam_fail(ctx, LAM_EINVAL, "a mesh has 1 to %d elements, got %" PRId64 " x %" PRId64,
                    LAM_MAX_ELEMENTS, grid->rows, grid->columns);
  lam_mesh *mesh = *out = lam_calloc(ctx, 1, sizeof *mesh);
  if (!mesh) return LAM_ENOMEM;
  mesh->references = 1;
  mesh->rows = (int32_t)grid->rows;
  mesh->columns = (int32_t)grid->columns;
  mesh->elements = mesh->rows * mesh->columns;
  mesh->nodes = (mesh->rows + 1) * (mesh->columns + 1);
  mesh->node = lam_alloc(ctx, mesh->nodes, sizeof *mesh->node);
  mesh->corner = lam_alloc(ctx, mesh->elements, sizeof *mesh->corner);
  mesh->centre = lam_alloc(ctx, mesh->elements, sizeof *mesh->centre);
  if (!mesh->node || !mesh->corner || !mesh->centre) return LAM_ENOMEM;
  memcpy(mesh->node, grid->node, (size_t)mesh->nodes * sizeof *mesh->node);
  LAM_TRY(connect(ctx, mesh));
  LAM_TRY(add_regions(ctx, mesh, grid));
  return add_edges(ctx, mesh);
}

lam_mesh *lam_mesh_share(lam_mesh *mesh) {
  mesh->references++;
  return mesh;
}

void lam_mesh_free(lam_mesh *mesh) {
  if (!mesh || --mesh->references > 0) return;
  for (int i = 0; i < mesh->regions.count; i++) lam_free(mesh->regions.group[i].members);
  for (int i = 0; i < mesh->edges.count; i++) lam_free(mesh->edges.group[i].members);
  lam_free(mesh->node);
  lam_free(mesh->corner);
  lam_free(mesh->centre);
  lam_free(mesh);
}
