#include "mesh/domain.h"

#include <math.h>
#include <string.h>

int32_t lam_domain_cells(lam_domain domain) {
  if (!domain.group) return domain.mesh->elements;
  return domain.on_sides ? domain.group->side_count : domain.group->count;
}

static void element_cell(const lam_mesh *mesh, int32_t index, lam_cell *out) {
  lam_element element = lam_mesh_element(mesh, index);
  const lam_rule *rule = lam_element_rule(element.nodes);
  out->nodes = element.nodes;
  out->points = rule->count;
  memcpy(out->node, lam_mesh_nodes_of(mesh, index), (size_t)element.nodes * sizeof *out->node);
  for (int p = 0; p < rule->count; p++) {
    lam_shape shape = lam_element_shape(&element, rule->local[p]);
    memcpy(out->point[p].at, shape.at, sizeof shape.at);
    memcpy(out->point[p].value, shape.value, sizeof shape.value);
    out->point[p].normal[0] = out->point[p].normal[1] = 0;
    out->point[p].weight = rule->weight[p] * shape.jacobian;
  }
}

/* Three Gauss points, with s from -1 to 1 along the side. */
static void side_cell(const lam_mesh *mesh, lam_side side, lam_cell *out) {
  out->nodes = lam_mesh_side_nodes(mesh, side, out->node);
  out->points = 3;
  const double *origin = mesh->node[out->node[0]];
  bool curved = out->nodes == 3;
  double bulge = curved ? 1 : 0;
  for (int p = 0; p < 3; p++) {
    double s = (p - 1) * sqrt(0.6), middle = bulge * (1 - s * s);
    const double value[3] = {(1 - s - middle) / 2, (1 + s - middle) / 2, middle};
    const double slope[3] = {bulge * s - 0.5, bulge * s + 0.5, -2 * s};
    double tangent[2] = {0, 0};
    for (int axis = 0; axis < 2; axis++) {
      out->point[p].at[axis] = origin[axis];
      for (int n = 1; n < 2 + curved; n++) {
        double offset = mesh->node[out->node[n]][axis] - origin[axis];
        out->point[p].at[axis] += value[n] * offset;
        tangent[axis] += slope[n] * offset;
      }
    }
    double speed = hypot(tangent[0], tangent[1]);
    memcpy(out->point[p].value, value, sizeof value);
    out->point[p].normal[0] = tangent[1] / speed;
    out->point[p].normal[1] = -tangent[0] / speed;
    out->point[p].weight = speed * (p == 1 ? 8 : 5) / 9;
  }
}

void lam_domain_cell(lam_domain domain, int32_t index, lam_cell *out) {
  if (domain.on_sides) side_cell(domain.mesh, domain.group->sides[index], out);
  else element_cell(domain.mesh, domain.group ? domain.group->members[index] : index, out);
}

int64_t lam_domain_points(lam_domain domain) {
  if (domain.on_sides) return 3 * (int64_t)lam_domain_cells(domain);
  int64_t points = 0;
  for (int32_t i = 0; i < lam_domain_cells(domain); i++) {
    int32_t element = domain.group ? domain.group->members[i] : i;
    points += lam_element_rule(lam_mesh_node_count(domain.mesh, element))->count;
  }
  return points;
}

double lam_domain_measure(lam_domain domain) {
  double measure = 0;
  lam_cell cell;
  for (int32_t i = 0; i < lam_domain_cells(domain); i++) {
    lam_domain_cell(domain, i, &cell);
    for (int p = 0; p < cell.points; p++) measure += cell.point[p].weight;
  }
  return measure;
}

void lam_domain_places(lam_domain domain, double *const out[4]) {
  int64_t at = 0;
  lam_cell cell;
  for (int32_t i = 0; i < lam_domain_cells(domain); i++) {
    lam_domain_cell(domain, i, &cell);
    for (int p = 0; p < cell.points; p++, at++)
      for (int axis = 0; axis < 2; axis++) {
        out[axis][at] = cell.point[p].at[axis];
        out[2 + axis][at] = cell.point[p].normal[axis];
      }
  }
}

void lam_domain_spread(lam_domain domain, lam_density density, double *out, int stride) {
  lam_cell cell;
  for (int32_t i = 0; i < lam_domain_cells(domain); i++) {
    lam_domain_cell(domain, i, &cell);
    for (int p = 0; p < cell.points; p++, density.values += density.stride) {
      double amount = density.factor * *density.values * cell.point[p].weight;
      const double *normal = cell.point[p].normal, *along = density.along_normal;
      if (along) amount *= normal[0] * along[0] + normal[1] * along[1];
      for (int n = 0; n < cell.nodes; n++)
        out[(int64_t)cell.node[n] * stride] += amount * cell.point[p].value[n];
    }
  }
}
