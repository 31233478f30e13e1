/* Union and find. Each element points to an earlier one of its part, or to itself. */
#include "mesh/parts.h"

static int32_t root_of(int32_t *parent, int32_t element) {
  for (; parent[element] != element; element = parent[element])
    parent[element] = parent[parent[element]];
  return element;
}

static void join(int32_t *parent, int32_t first, int32_t second) {
  int32_t a = root_of(parent, first), b = root_of(parent, second);
  parent[lam_max(a, b)] = (int32_t)lam_min(a, b);
}

static void join_neighbours(const lam_mesh *mesh, lam_joint joint, int32_t e, int32_t *parent) {
  const int32_t *node = lam_mesh_nodes_of(mesh, e);
  int count = lam_mesh_node_count(mesh, e), corners = lam_corners(count);
  if (joint == LAM_JOINED_BY_NODES)
    for (int n = 0; n < count; n++) join(parent, e, mesh->users[mesh->first_user[node[n]]]);
  else
    for (int c = 0; c < corners; c++) {
      lam_side other = lam_mesh_find_side(mesh, node[(c + 1) % corners], node[c]);
      if (other.element >= 0) join(parent, e, other.element);
    }
}

int32_t lam_mesh_number_parts(const lam_mesh *mesh, lam_joint joint, int32_t *part) {
  for (int32_t e = 0; e < mesh->elements; e++) part[e] = e;
  for (int32_t e = 0; e < mesh->elements; e++) join_neighbours(mesh, joint, e, part);
  int32_t count = 0;
  for (int32_t e = 0; e < mesh->elements; e++) part[e] = part[e] == e ? count++ : part[part[e]];
  return count;
}
