#include "mesh/element.h"

#include "base/simd.h"

static const double SQUARE[9][2] = {{-1, -1}, {1, -1}, {1, 1},  {-1, 1}, {0, -1},
                                    {1, 0},   {0, 1},  {-1, 0}, {0, 0}};
static const double TRIANGLE[7][2] = {{0, 0},     {1, 0},   {0, 1},          {0.5, 0},
                                      {0.5, 0.5}, {0, 0.5}, {1. / 3, 1. / 3}};

const double *lam_local_node(int nodes, int node) {
  return lam_corners(nodes) == 3 ? TRIANGLE[node] : SQUARE[node];
}

const double *lam_local_centre(int nodes) {
  return lam_corners(nodes) == 3 ? TRIANGLE[6] : SQUARE[8];
}

/* A function of the element's own coordinates, with its two derivatives. */
typedef struct {
  double value, by[2];
} jet;

LAM_INLINE jet triangle_function(int nodes, int n, const double local[2]) {
  const jet area[3] = {{1 - local[0] - local[1], {-1, -1}}, {local[0], {1, 0}}, {local[1], {0, 1}}};
  if (nodes == 3) return area[n];
  jet a = area[n % 3];
  jet b = n < 3 ? (jet){2 * a.value - 1, {2 * a.by[0], 2 * a.by[1]}} : area[(n + 1) % 3];
  double factor = n < 3 ? 1 : 4;
  return (jet){factor * a.value * b.value,
               {factor * (a.by[0] * b.value + a.value * b.by[0]),
                factor * (a.by[1] * b.value + a.value * b.by[1])}};
}

/* A product of two polynomials that are 1 at node n and 0 at the others. */
LAM_INLINE jet lagrange_function(bool quadratic, int n, const double local[2]) {
  double value[2], slope[2];
  for (int axis = 0; axis < 2; axis++) {
    double x = local[axis], node = SQUARE[n][axis];
    if (!quadratic) value[axis] = (1 + node * x) / 2, slope[axis] = node / 2;
    else if (node == 0) value[axis] = 1 - x * x, slope[axis] = -2 * x;
    else value[axis] = x * (x + node) / 2, slope[axis] = x + node / 2;
  }
  return (jet){value[0] * value[1], {slope[0] * value[1], value[0] * slope[1]}};
}

/* Eight nodes are nine with the centre at half the sum of the middles less a quarter that of the
 * corners. */
LAM_INLINE jet square_function(int nodes, int n, const double local[2]) {
  jet own = lagrange_function(nodes > 4, n, local);
  if (nodes != 8) return own;
  jet centre = lagrange_function(true, 8, local);
  double share = n < 4 ? -0.25 : 0.5;
  return (jet){own.value + share * centre.value,
               {own.by[0] + share * centre.by[0], own.by[1] + share * centre.by[1]}};
}

LAM_INLINE lam_shape shape_of(const lam_element *element, int nodes, const double local[2]) {
  lam_shape shape;
  jet f[LAM_MAX_ELEMENT_NODES] = {0}, position[2] = {0};
  LAM_UNROLL
  for (int n = 0; n < nodes; n++) {
    f[n] = lam_corners(nodes) == 3 ? triangle_function(nodes, n, local)
                                   : square_function(nodes, n, local);
    for (int axis = 0; axis < 2; axis++) {
      position[axis].value += f[n].value * element->node[n][axis];
      for (int own = 0; own < 2; own++)
        position[axis].by[own] += f[n].by[own] * element->node[n][axis];
    }
  }
  shape.jacobian = position[0].by[0] * position[1].by[1] - position[0].by[1] * position[1].by[0];
  for (int axis = 0; axis < 2; axis++) {
    shape.at[axis] = element->origin[axis] + position[axis].value;
    for (int own = 0; own < 2; own++)
      shape.inverse[own][axis] = (own == axis ? 1 : -1) * position[!axis].by[!own] / shape.jacobian;
  }
  LAM_UNROLL
  for (int n = 0; n < LAM_MAX_ELEMENT_NODES; n++) {
    shape.value[n] = f[n].value;
    for (int axis = 0; axis < 2; axis++)
      shape.slope[n][axis] =
          n < nodes ? f[n].by[0] * shape.inverse[0][axis] + f[n].by[1] * shape.inverse[1][axis] : 0;
  }
  return shape;
}

/* With the count of nodes known to the compiler, each type's polynomials lose their branches. */
lam_shape lam_element_shape(const lam_element *element, const double local[2]) {
  switch (element->nodes) {
  case 3: return shape_of(element, 3, local);
  case 4: return shape_of(element, 4, local);
  case 6: return shape_of(element, 6, local);
  case 8: return shape_of(element, 8, local);
  default: return shape_of(element, 9, local);
  }
}

#define G2 0.57735026918962576 /* sqrt(1/3) */
#define G3 0.77459666924148338 /* sqrt(3/5) */
/* Dunavant, "High degree efficient symmetrical Gaussian quadrature rules for the triangle" */
#define A 0.44594849091596489
#define B 0.091576213509770743
#define WA 0.11169079483900573
#define WB 0.054975871827660935

const lam_rule *lam_element_rule(int nodes) {
  static const lam_rule three = {
      3, {{1. / 6, 1. / 6}, {2. / 3, 1. / 6}, {1. / 6, 2. / 3}}, {1. / 6, 1. / 6, 1. / 6}};
  static const lam_rule four = {4, {{-G2, -G2}, {G2, -G2}, {G2, G2}, {-G2, G2}}, {1, 1, 1, 1}};
  static const lam_rule six = {
      6,
      {{A, A}, {1 - 2 * A, A}, {A, 1 - 2 * A}, {B, B}, {1 - 2 * B, B}, {B, 1 - 2 * B}},
      {WA, WA, WA, WB, WB, WB}};
  static const lam_rule nine = {
      9,
      {{-G3, -G3}, {G3, -G3}, {G3, G3}, {-G3, G3}, {0, -G3}, {G3, 0}, {0, G3}, {-G3, 0}, {0, 0}},
      {25. / 81, 25. / 81, 25. / 81, 25. / 81, 40. / 81, 40. / 81, 40. / 81, 40. / 81, 64. / 81}};
  return nodes == 3 ? &three : nodes == 4 ? &four : nodes == 6 ? &six : &nine;
}
