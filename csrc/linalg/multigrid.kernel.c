#include "base/simd_f64.h"
#include "linalg/multigrid_level.h"

typedef struct {
  lam_vf64 axis[2];
} force;

/* Displacements count from the node's own. Otherwise the rounding of a stiff part's translation
 * would outweigh the forces of the void that carries it. */
LAM_INLINE force element_product(const lam_level *level, const double *x, int64_t node) {
  force total = {0};
  LAM_UNROLL
  for (int own = 0; own < 4; own++) {
    int64_t element = node - lam_level_offset(level, LAM_CORNER[own]);
    force unit = {0};
    LAM_UNROLL
    for (int j = 0; j < 8; j++) {
      if (j / 2 == own) continue;
      const double *plane = x + j % 2 * level->plane;
      int64_t corner = element + lam_level_offset(level, LAM_CORNER[j / 2]);
      lam_vf64 moved = lam_load_f64(plane + corner) - lam_load_f64(plane + node);
      for (int a = 0; a < 2; a++) unit.axis[a] += level->matrix[2 * own + a][j] * moved;
    }
    for (int a = 0; a < 2; a++)
      total.axis[a] += lam_load_f64(level->stiffness + element) * unit.axis[a];
  }
  return total;
}

LAM_INLINE force stencil_product(const lam_level *level, const double *x, int64_t node) {
  force later = {0};
  force earlier = {0};
  LAM_UNROLL
  for (int link = 0; link < LAM_LINKS; link++) {
    int64_t offset = lam_level_offset(level, LAM_LINK[link]);
    LAM_UNROLL
    for (int k = 0; k < 4; k++) {
      int a = k / 2;
      int b = k % 2;
      const double *coupling = lam_level_coupling(level, link, a, b) + node;
      later.axis[a] += lam_load_f64(coupling) * lam_load_f64(x + b * level->plane + node + offset);
      if (link == 0) continue;
      earlier.axis[b] +=
          lam_load_f64(coupling - offset) * lam_load_f64(x + a * level->plane + node - offset);
    }
  }
  return (force){{later.axis[0] + earlier.axis[0], later.axis[1] + earlier.axis[1]}};
}

LAM_INLINE void finish(const lam_sweep *sweep, const lam_level *level, int64_t at,
                       lam_vf64 product) {
  lam_vf64 scaling = lam_load_f64(level->scaling + at);
  lam_vf64 out = sweep->kind == LAM_PRODUCT ? product : lam_load_f64(level->right + at) - product;
  if (sweep->kind == LAM_START) out *= sweep->weight * scaling;
  else if (sweep->kind == LAM_RELAX)
    out = lam_load_f64(sweep->x + at) + sweep->weight * scaling * out;
  else out = (lam_vf64)((lam_vi32)out & (lam_vi32)(scaling > 0));
  lam_store_f64(sweep->out + at, out);
}

void LAM_KERNEL(lam_sweep_task)(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  /* Copies, which no store can alias. */
  const lam_sweep sweep = *(const lam_sweep *)job;
  const lam_level level = *sweep.level;
  int64_t first = lam_level_node(&level, 0, 0);
  for (int64_t node = first + begin; node < first + end; node += LAM_F64_LANES) {
    force product = sweep.kind == LAM_START ? (force){0}
                    : level.stencil         ? stencil_product(&level, sweep.x, node)
                                            : element_product(&level, sweep.x, node);
    finish(&sweep, &level, node, product.axis[0]);
    finish(&sweep, &level, level.plane + node, product.axis[1]);
  }
}

void LAM_KERNEL(lam_dot_task)(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  enum { VECTORS = 2 * LAM_LEVEL_ALIGN / LAM_F64_LANES };
  const lam_vector_job *dot = job;
  lam_vf64 sums[VECTORS] = {0};
  for (int64_t at = begin; at < end;) {
    LAM_UNROLL
    for (int v = 0; v < VECTORS; v++, at += LAM_F64_LANES)
      sums[v] += lam_load_f64(dot->x + at) * lam_load_f64(dot->y + at);
  }
  double sum = 0;
  for (int v = 0; v < VECTORS; v++)
    for (int lane = 0; lane < LAM_F64_LANES; lane++) sum += sums[v][lane];
  dot->level->sums[begin / LAM_LEVEL_GRAIN] = sum;
}

void LAM_KERNEL(lam_mix_task)(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const lam_vector_job mix = *(const lam_vector_job *)job;
  for (int64_t i = begin; i < end; i++) mix.out[i] = mix.a * mix.x[i] + mix.b * mix.out[i];
}

/* On an even row, `below` and `above` are the same coarse row. */
LAM_INLINE void prolong_row(const double *below, const double *above, const double *scaling,
                            int64_t pairs, double *restrict out) {
  for (int64_t i = 0; i < pairs; i++) {
    double left = below[i] + above[i];
    double right = below[i + 1] + above[i + 1];
    out[2 * i] += scaling[2 * i] > 0 ? left / 2 : 0;
    out[2 * i + 1] += scaling[2 * i + 1] > 0 ? (left + right) / 4 : 0;
  }
}

void LAM_KERNEL(lam_prolong_task)(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const lam_level *fine = job;
  const lam_level *coarse = fine + 1;
  for (int64_t row = begin; row < end; row++)
    for (int axis = 0; axis < 2; axis++) {
      const double *from = coarse->solution + axis * coarse->plane;
      int64_t at = axis * fine->plane + lam_level_node(fine, 0, row);
      prolong_row(from + lam_level_node(coarse, 0, row / 2),
                  from + lam_level_node(coarse, 0, (row + 1) / 2), fine->scaling + at,
                  fine->columns / 2 + 1, fine->solution + at);
    }
}

LAM_INLINE double column_sum(const double *middle, int64_t stride) {
  return middle[0] + (middle[-stride] + middle[stride]) / 2;
}

LAM_INLINE void restrict_row(const double *from, int64_t stride, int64_t count,
                             double *restrict out) {
  for (int64_t i = 0; i < count; i++) {
    const double *middle = from + 2 * i;
    out[i] = column_sum(middle, stride) +
             (column_sum(middle - 1, stride) + column_sum(middle + 1, stride)) / 2;
  }
}

void LAM_KERNEL(lam_restrict_task)(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const lam_level *fine = job;
  const lam_level *coarse = fine + 1;
  for (int64_t row = begin; row < end; row++)
    for (int axis = 0; axis < 2; axis++)
      restrict_row(fine->scratch + axis * fine->plane + lam_level_node(fine, 0, 2 * row),
                   fine->stride, coarse->columns + 1,
                   coarse->right + axis * coarse->plane + lam_level_node(coarse, 0, row));
}
