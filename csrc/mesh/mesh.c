#include "mesh/mesh.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

lam_element lam_mesh_element(const lam_mesh *mesh, int32_t element) {
  const int32_t *node = lam_mesh_nodes_of(mesh, element);
  lam_element out;
  out.nodes = lam_mesh_node_count(mesh, element);
  memcpy(out.origin, mesh->node[node[0]], sizeof out.origin);
  for (int n = 0; n < out.nodes; n++)
    for (int axis = 0; axis < 2; axis++)
      out.node[n][axis] = mesh->node[node[n]][axis] - out.origin[axis];
  return out;
}

int lam_mesh_side_nodes(const lam_mesh *mesh, lam_side side, int32_t nodes[3]) {
  const int32_t *node = lam_mesh_nodes_of(mesh, side.element);
  int count = lam_mesh_node_count(mesh, side.element);
  int corners = lam_corners(count);
  nodes[0] = node[side.corner];
  nodes[1] = node[side.corner + 1 < corners ? side.corner + 1 : 0];
  nodes[2] = count > corners ? node[corners + side.corner] : -1;
  return count > corners ? 3 : 2;
}

lam_side lam_mesh_find_side(const lam_mesh *mesh, int32_t from, int32_t to) {
  bool by_start = mesh->first_user[from + 1] - mesh->first_user[from] <=
                  mesh->first_user[to + 1] - mesh->first_user[to];
  int32_t quieter = by_start ? from : to; /* the hub of a fan may have any number of users */
  for (int32_t i = mesh->first_user[quieter]; i < mesh->first_user[quieter + 1]; i++) {
    int32_t element = mesh->users[i];
    const int32_t *node = lam_mesh_nodes_of(mesh, element);
    int corners = lam_corners(lam_mesh_node_count(mesh, element));
    for (int c = corners - 1, next = 0; c >= 0; next = c--)
      if (node[c] == from && node[next] == to) return (lam_side){element, c};
  }
  return (lam_side){-1, 0};
}

/* Twice the signed area of the triangle at a corner. */
static double turn_at(const lam_element *element, int corner) {
  int corners = lam_corners(element->nodes);
  const double *a = element->node[corner > 0 ? corner - 1 : corners - 1];
  const double *b = element->node[corner];
  const double *c = element->node[corner + 1 < corners ? corner + 1 : 0];
  return (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0]);
}

/* The signed area, or NaN if the Jacobian vanishes or changes sign. With straight sides it is
 * enough that every corner turns the same way. */
static double straight_area(const lam_element *element) {
  double first = turn_at(element, 0);
  for (int c = 1; c < element->nodes; c++)
    if (!(copysign(1, first) * turn_at(element, c) > 0)) return NAN;
  return (element->nodes == 3 ? first : first + turn_at(element, 2)) / 2;
}

/* Nodes are tested from just inside, because a quarter-point element is singular at its tip. */
static double curved_area(const lam_element *element) {
  const lam_rule *rule = lam_element_rule(element->nodes);
  const double *centre = lam_local_centre(element->nodes);
  double sign = copysign(1, lam_element_shape(element, centre).jacobian);
  for (int n = 0; n < element->nodes; n++) {
    const double *node = lam_local_node(element->nodes, n);
    double inside[2] = {0.99 * node[0] + 0.01 * centre[0], 0.99 * node[1] + 0.01 * centre[1]};
    if (!(sign * lam_element_shape(element, inside).jacobian > 0)) return NAN;
  }
  double area = 0;
  for (int p = 0; p < rule->count; p++) {
    double jacobian = lam_element_shape(element, rule->local[p]).jacobian;
    area += sign * jacobian > 0 ? rule->weight[p] * jacobian : NAN;
  }
  return area;
}

static void reverse(int32_t *node, int count) {
  int32_t old[LAM_MAX_ELEMENT_NODES];
  memcpy(old, node, (size_t)count * sizeof *node);
  int corners = lam_corners(count);
  for (int c = 0; c < corners; c++) {
    node[c] = old[(corners - c) % corners];
    if (count > corners) node[corners + c] = old[2 * corners - 1 - c];
  }
}

static lam_status refuse_element(lam_context *ctx, const lam_mesh *mesh, int32_t e) {
  const int32_t *node = lam_mesh_nodes_of(mesh, e);
  if (mesh->columns > 0)
    return lam_fail(ctx, LAM_EINVAL,
                    "the element in row %d, column %d is flat, tangled or not finite",
                    e / mesh->columns + 1, e % mesh->columns + 1);
  for (int n = 0; n < lam_mesh_node_count(mesh, e); n++)
    for (int earlier = 0; earlier < n; earlier++)
      if (node[earlier] == node[n])
        return lam_fail(ctx, LAM_EINVAL, "element %d has node %d twice", e + 1, node[n] + 1);
  return lam_fail(ctx, LAM_EINVAL, "element %d, at (%g, %g), is flat, tangled or not finite", e + 1,
                  mesh->node[node[0]][0], mesh->node[node[0]][1]);
}

static void find_centre(lam_mesh *mesh, int32_t e, const lam_element *element) {
  const int32_t *node = lam_mesh_nodes_of(mesh, e);
  double(*at)[2] = mesh->node;
  if (element->nodes != 4) {
    lam_shape shape = lam_element_shape(element, lam_local_centre(element->nodes));
    memcpy(mesh->centre[e], shape.at, sizeof shape.at);
    return;
  }
  for (int i = 0; i < 2; i++) /* in this order, a grid's centres line up to the last bit */
    mesh->centre[e][i] =
        ((at[node[0]][i] + at[node[2]][i]) + (at[node[1]][i] + at[node[3]][i])) / 4;
}

static lam_status measure(lam_context *ctx, lam_mesh *mesh) {
  for (int32_t e = 0; e < mesh->elements; e++) {
    lam_element element = lam_mesh_element(mesh, e);
    double area = element.nodes <= 4 ? straight_area(&element) : curved_area(&element);
    if (!isnormal(area)) return refuse_element(ctx, mesh, e);
    mesh->area[e] = fabs(area);
    find_centre(mesh, e, &element);
    if (area < 0) reverse(mesh->joined + mesh->start[e], element.nodes);
  }
  for (int32_t n = 0; n < mesh->nodes; n++)
    if (!isfinite(mesh->node[n][0]) || !isfinite(mesh->node[n][1]))
      return lam_fail(ctx, LAM_EINVAL, "the coordinates of node %d are not finite", n + 1);
  return LAM_OK;
}

static void list_users(lam_mesh *mesh) {
  for (int32_t i = 0; i < mesh->start[mesh->elements]; i++) mesh->first_user[mesh->joined[i]]++;
  for (int32_t n = 0; n < mesh->nodes; n++) mesh->first_user[n + 1] += mesh->first_user[n];
  for (int32_t e = mesh->elements - 1; e >= 0; e--)
    for (int32_t i = mesh->start[e]; i < mesh->start[e + 1]; i++)
      mesh->users[--mesh->first_user[mesh->joined[i]]] = e;
}

/* The latest side that was seen to end at a node. */
typedef struct {
  int32_t from; /* its start, counted from 1 */
  lam_side side;
} arrival;

static lam_status note_sides_from(lam_context *ctx, const lam_mesh *mesh, int32_t from,
                                  int32_t element, arrival arrivals[]) {
  const int32_t *node = lam_mesh_nodes_of(mesh, element);
  for (int c = lam_corners(lam_mesh_node_count(mesh, element)) - 1, next = 0; c >= 0; next = c--) {
    if (node[c] != from) continue;
    arrival *known = &arrivals[node[next]];
    if (known->from == from + 1 && known->side.element != element)
      return lam_fail(
          ctx, LAM_EINVAL, "the mesh is tangled: elements %d and %d overlap at (%g, %g)",
          known->side.element + 1, element + 1, mesh->node[from][0], mesh->node[from][1]);
    *known = (arrival){from + 1, {element, c}};
  }
  return LAM_OK;
}

static int32_t middle_of(const lam_mesh *mesh, lam_side side) {
  int32_t nodes[3];
  lam_mesh_side_nodes(mesh, side, nodes);
  return nodes[2];
}

/* Anticlockwise neighbours run along their common side in opposite directions. */
static lam_status match_sides_to(lam_context *ctx, lam_mesh *mesh, int32_t to, int32_t element,
                                 const arrival arrivals[]) {
  const int32_t *node = lam_mesh_nodes_of(mesh, element);
  for (int c = lam_corners(lam_mesh_node_count(mesh, element)) - 1, next = 0; c >= 0; next = c--) {
    if (node[next] != to) continue;
    arrival back = arrivals[node[c]];
    bool shared = back.from == to + 1 && back.side.element != element;
    if (shared && mesh->most_nodes > 4) {
      int32_t own = middle_of(mesh, (lam_side){element, c}), theirs = middle_of(mesh, back.side);
      if ((own < 0) != (theirs < 0))
        return lam_fail(ctx, LAM_EINVAL,
                        "elements %d and %d share a side at (%g, %g), but only one is quadratic",
                        (int)lam_min(element, back.side.element) + 1,
                        (int)lam_max(element, back.side.element) + 1, mesh->node[to][0],
                        mesh->node[to][1]);
      shared = own == theirs;
    }
    if (!shared) mesh->exposed[element] |= 1 << c;
  }
  return LAM_OK;
}

static lam_status match_sides(lam_context *ctx, lam_mesh *mesh, arrival arrivals[]) {
  for (int32_t n = 0; n < mesh->nodes; n++) {
    int32_t first = mesh->first_user[n], end = mesh->first_user[n + 1];
    for (int32_t i = first; i < end; i++)
      LAM_TRY(note_sides_from(ctx, mesh, n, mesh->users[i], arrivals));
    for (int32_t i = first; i < end; i++)
      LAM_TRY(match_sides_to(ctx, mesh, n, mesh->users[i], arrivals));
  }
  return LAM_OK;
}

static lam_status copy_parts(lam_context *ctx, const lam_mesh_parts *parts, lam_mesh *mesh) {
  int64_t entries = 0;
  for (int64_t b = 0; b < parts->block_count; b++)
    entries += parts->blocks[b].count * parts->blocks[b].nodes;
  mesh->node = lam_alloc(ctx, mesh->nodes, sizeof *mesh->node);
  mesh->start = lam_calloc(ctx, mesh->elements + 1, sizeof *mesh->start);
  mesh->joined = lam_alloc(ctx, entries, sizeof *mesh->joined);
  mesh->first_user = lam_calloc(ctx, mesh->nodes + 1, sizeof *mesh->first_user);
  mesh->users = lam_alloc(ctx, entries, sizeof *mesh->users);
  mesh->centre = lam_alloc(ctx, mesh->elements, sizeof *mesh->centre);
  mesh->area = lam_alloc(ctx, mesh->elements, sizeof *mesh->area);
  mesh->exposed = lam_calloc(ctx, mesh->elements, sizeof *mesh->exposed);
  if (!mesh->node || !mesh->start || !mesh->joined || !mesh->first_user || !mesh->users ||
      !mesh->centre || !mesh->area || !mesh->exposed)
    return LAM_ENOMEM;
  memcpy(mesh->node, parts->node, (size_t)mesh->nodes * sizeof *mesh->node);
  int32_t *start = mesh->start;
  for (const lam_block *block = parts->blocks; block < parts->blocks + parts->block_count;
       block++) {
    if (block->count == 0) continue;
    memcpy(mesh->joined + *start, block->node,
           (size_t)(block->count * block->nodes) * sizeof *block->node);
    for (int64_t i = 0; i < block->count; i++, start++) start[1] = *start + block->nodes;
    mesh->most_nodes = (int)lam_max(mesh->most_nodes, block->nodes);
  }
  return LAM_OK;
}

lam_status lam_mesh_create(lam_context *ctx, const lam_mesh_parts *parts, lam_mesh **out) {
  *out = NULL;
  int64_t elements = 0;
  for (int64_t b = 0; b < parts->block_count; b++) elements += parts->blocks[b].count;
  if (elements < 1 || elements > LAM_MAX_ELEMENTS)
    return lam_fail(ctx, LAM_EINVAL, "a mesh has 1 to %d elements, got %" PRId64, LAM_MAX_ELEMENTS,
                    elements);
  if (parts->columns > 0 && (int64_t)parts->rows * parts->columns != elements)
    return lam_fail(ctx, LAM_EINVAL, "%" PRId64 " elements do not make a grid of %d x %d", elements,
                    parts->rows, parts->columns);
  lam_mesh *mesh = *out = lam_alloc(ctx, 1, sizeof *mesh);
  if (!mesh) return LAM_ENOMEM;
  *mesh = (lam_mesh){.references = 1,
                     .nodes = (int32_t)parts->nodes,
                     .elements = (int32_t)elements,
                     .rows = parts->rows,
                     .columns = parts->columns};
  LAM_TRY(copy_parts(ctx, parts, mesh));
  LAM_TRY(measure(ctx, mesh));
  list_users(mesh);
  arrival *arrivals = lam_calloc(ctx, mesh->nodes, sizeof *arrivals);
  lam_status status = arrivals ? match_sides(ctx, mesh, arrivals) : LAM_ENOMEM;
  lam_free(arrivals);
  return status;
}

lam_mesh *lam_mesh_share(lam_mesh *mesh) {
  mesh->references++;
  return mesh;
}

static void free_groups(const lam_groups *groups) {
  for (int i = 0; i < groups->count; i++) {
    lam_free(groups->group[i]->members);
    lam_free(groups->group[i]->sides);
    lam_free(groups->group[i]->reversed);
    lam_free(groups->group[i]);
  }
}

void lam_mesh_free(lam_mesh *mesh) {
  if (!mesh || --mesh->references > 0) return;
  free_groups(&mesh->regions);
  free_groups(&mesh->edges);
  free_groups(&mesh->points);
  lam_free(mesh->node);
  lam_free(mesh->start);
  lam_free(mesh->joined);
  lam_free(mesh->first_user);
  lam_free(mesh->users);
  lam_free(mesh->centre);
  lam_free(mesh->area);
  lam_free(mesh->exposed);
  lam_free(mesh);
}
