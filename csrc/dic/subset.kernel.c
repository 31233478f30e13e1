#include "dic/subset.h"

#include <math.h>

#include "base/simd.h"

/* `terms` is a constant wherever these functions are inlined. */

typedef struct {
  lam_vf32 weight, f, gradient[2];
} chunk;

/* A subset's rows lie too far apart for the processor to foresee the next. */
enum { ROWS_AHEAD = 4 };

/* The powers of dx and dy in each term, up to the fourth degree of a product of two. */
enum { PRODUCTS = 15 };
static const int X_POWER[PRODUCTS] = {0, 1, 0, 2, 1, 0, 3, 2, 1, 0, 4, 3, 2, 1, 0};
static const int Y_POWER[PRODUCTS] = {0, 0, 1, 0, 1, 2, 0, 1, 2, 3, 0, 1, 2, 3, 4};

static int product_of(int a, int b) {
  int degree = X_POWER[a] + Y_POWER[a] + X_POWER[b] + Y_POWER[b];
  return degree * (degree + 1) / 2 + Y_POWER[a] + Y_POWER[b];
}

LAM_INLINE lam_vf32 lane_numbers(void) {
  static const float numbers[LAM_WIDEST_CHUNK] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                  8, 9, 10, 11, 12, 13, 14, 15};
  return lam_load(numbers);
}

/* Halves are added until four lanes are left, which keeps the sum in registers. */
LAM_INLINE double total(lam_vf32 v) {
  typedef float quarter __attribute__((vector_size(16)));
  quarter parts[LAM_F32_LANES / 4];
  memcpy(parts, &v, sizeof v);
  LAM_UNROLL
  for (int half = LAM_F32_LANES / 8; half > 0; half /= 2)
    for (int i = 0; i < half; i++) parts[i] += parts[i + half];
  return (parts[0][0] + parts[0][2]) + (parts[0][1] + parts[0][3]);
}

/* sums[t] += value * term t, for the first `count` terms. */
LAM_INLINE void add_moments(lam_vf32 sums[], int count, lam_vf32 value, lam_vf32 x, float y) {
  LAM_UNROLL
  for (int t = 0; t < count; t++) {
    lam_vf32 along_x = value;
    float along_y = 1;
    for (int power = 0; power < X_POWER[t]; power++) along_x *= x;
    for (int power = 0; power < Y_POWER[t]; power++) along_y *= y;
    sums[t] += along_x * along_y;
  }
}

/* A sixth-order difference. The spline's own derivative carries more noise, and with it bias. */
LAM_INLINE lam_vf32 slope(const float *at, int64_t step) {
  return (lam_load(at + step) - lam_load(at - step)) * (45.0F / 60) -
         (lam_load(at + 2 * step) - lam_load(at - 2 * step)) * (9.0F / 60) +
         (lam_load(at + 3 * step) - lam_load(at - 3 * step)) * (1.0F / 60);
}

static void read_chunks(lam_subset *subset, const lam_photo *reference,
                        const lam_footprint *shape) {
  chunk *chunks = (chunk *)subset->vectors;
  const float *centre = reference->origin + subset->y * reference->pitch + subset->x;
  lam_vf32 pixels = {0};
  lam_vf32 sum = {0};
  int32_t count = 0;
  for (int32_t dy = -shape->radius; dy <= shape->radius; dy++) {
    int32_t reach = shape->reach[dy + shape->radius];
    const float *weights = shape->weight + (dy + shape->radius) * shape->pitch + shape->radius;
    for (int32_t dx = -reach; dx <= reach; dx += LAM_F32_LANES) {
      lam_vf32 weight = lam_load(weights + dx);
      if (!lam_mask_bits(weight > 0)) continue;
      const float *at = centre + dy * reference->pitch + dx;
      __builtin_prefetch(at + (3 + ROWS_AHEAD) * reference->pitch);
      lam_vf32 f = weight * (lam_load(at) - *centre);
      chunks[count] =
          (chunk){weight, f, {weight * slope(at, 1), weight * slope(at, reference->pitch)}};
      subset->offset[count][0] = dx;
      subset->offset[count++][1] = dy;
      pixels += weight;
      sum += f;
    }
  }
  subset->chunks = count;
  subset->radius = shape->radius;
  subset->pixels = total(pixels);
  float shift = count ? (float)(total(sum) / subset->pixels) : 0;
  subset->mean = (double)*centre + shift;
  lam_vf32 squares = {0};
  for (chunk *c = chunks; c < chunks + count; c++) {
    c->f -= c->weight * shift;
    squares += c->f * c->f;
  }
  subset->sum_ff = total(squares);
}

/* Every sum over the subset that holds the gradient along `axis`. */
LAM_INLINE void sum_gradient(lam_subset *subset, int terms, int axis) {
  const int products = terms == LAM_AFFINE ? LAM_QUADRATIC : PRODUCTS;
  const chunk *chunks = (const chunk *)subset->vectors;
  const float scale = 1 / (float)subset->radius;
  lam_vf32 alone[LAM_QUADRATIC] = {0};
  lam_vf32 with_f[LAM_QUADRATIC] = {0};
  lam_vf32 with_gradient[2][PRODUCTS] = {0};
  for (int32_t i = 0; i < subset->chunks; i++) {
    lam_vf32 x = (lane_numbers() + (float)subset->offset[i][0]) * scale;
    float y = (float)subset->offset[i][1] * scale;
    lam_vf32 gradient = chunks[i].gradient[axis];
    add_moments(alone, terms, gradient, x, y);
    add_moments(with_f, terms, gradient * chunks[i].f, x, y);
    LAM_UNROLL
    for (int other = 0; other <= axis; other++)
      add_moments(with_gradient[other], products, gradient * chunks[i].gradient[other], x, y);
  }
  LAM_UNROLL
  for (int t = 0; t < terms; t++) {
    subset->sum_j[axis * terms + t] = total(alone[t]);
    subset->sum_jf[axis * terms + t] = total(with_f[t]);
  }
  LAM_UNROLL
  for (int other = 0; other <= axis; other++) {
    double moments[PRODUCTS];
    LAM_UNROLL
    for (int t = 0; t < products; t++) moments[t] = total(with_gradient[other][t]);
    for (int a = 0; a < terms; a++)
      for (int b = 0; b < terms; b++)
        subset->sum_jj[axis * terms + a][other * terms + b] = moments[product_of(a, b)];
  }
}

void LAM_KERNEL(lam_subset_gather)(lam_subset *subset, const lam_photo *reference,
                                   const lam_footprint *shape) {
  read_chunks(subset, reference, shape);
  if (subset->terms == LAM_AFFINE)
    sum_gradient(subset, LAM_AFFINE, 0), sum_gradient(subset, LAM_AFFINE, 1);
  else sum_gradient(subset, LAM_QUADRATIC, 0), sum_gradient(subset, LAM_QUADRATIC, 1);
}

LAM_INLINE lam_vf32 displacement(const float term[], int terms, lam_vf32 dx, float dy) {
  if (terms == LAM_AFFINE) return term[1] * dx + (term[0] + term[2] * dy);
  return (term[3] * dx + (term[1] + term[4] * dy)) * dx + (term[0] + (term[2] + term[5] * dy) * dy);
}

/* The spline at each live pixel of a chunk at (x, y), moved by (u, v). Neighbours nearly always
 * move by the same whole number of pixels, and then their taps are plain loads and need no
 * gathering. Where they do not, each whole shift that occurs takes a turn. */
LAM_INLINE bool interpolate(const lam_spline *spline, int32_t x, int32_t y, lam_vf32 u, lam_vf32 v,
                            unsigned live, lam_vf32 *out) {
  enum { FAR = 1 << 12 }; /* makes the shifts positive, so that truncation rounds down */
  lam_vi32 whole_u = __builtin_convertvector(u + (float)FAR, lam_vi32) - FAR;
  lam_vi32 whole_v = __builtin_convertvector(v + (float)FAR, lam_vi32) - FAR;
  u -= __builtin_convertvector(whole_u, lam_vf32);
  v -= __builtin_convertvector(whole_v, lam_vf32);
  const lam_vf32 along_x[] = LAM_SPLINE_WEIGHTS(u);
  const lam_vf32 along_y[] = LAM_SPLINE_WEIGHTS(v);
  *out = (lam_vf32){0};
  while (live) {
    int lane = __builtin_ctz(live);
    int32_t column = x + whole_u[lane];
    int32_t row = y + whole_v[lane];
    if ((uint32_t)(column + lane) >= (uint32_t)spline->columns ||
        (uint32_t)row >= (uint32_t)spline->rows)
      return false;
    const float *taps = spline->origin + (row - 2) * spline->pitch + column - 2;
    lam_vf32 value = {0};
    LAM_UNROLL
    for (int i = 0; i < 6; i++, taps += spline->pitch) {
      lam_vf32 line = along_x[0] * lam_load(taps);
      LAM_UNROLL
      for (int j = 1; j < 6; j++) line += along_x[j] * lam_load(taps + j);
      value += along_y[i] * line;
    }
    __builtin_prefetch(taps + ROWS_AHEAD * spline->pitch);
    lam_vi32 same = (whole_u == column - x) & (whole_v == row - y);
    *out = lam_select(same, value, *out);
    live &= ~lam_mask_bits(same);
  }
  return true;
}

LAM_INLINE bool compare(const lam_subset *subset, const lam_spline *deformed, lam_warp warp,
                        int terms, lam_comparison *sums) {
  const chunk *chunks = (const chunk *)subset->vectors;
  const float scale = 1 / (float)subset->radius;
  const float level = (float)sums->level;
  int32_t centre[] = {subset->x, subset->y};
  for (int axis = 0; axis < 2; axis++) { /* f32 keeps more of a small displacement */
    float whole = floorf(warp.term[axis][0]);
    centre[axis] += (int32_t)whole;
    warp.term[axis][0] -= whole;
  }
  lam_vf32 sum_g = {0};
  lam_vf32 sum_gg = {0};
  lam_vf32 sum_fg = {0};
  lam_vf32 sum_jg[2][LAM_QUADRATIC] = {0};
  for (int32_t i = 0; i < subset->chunks; i++) {
    const int32_t *offset = subset->offset[i];
    lam_vf32 dx = lane_numbers() + (float)offset[0];
    float dy = (float)offset[1];
    lam_vf32 g;
    if (!interpolate(deformed, centre[0] + offset[0], centre[1] + offset[1],
                     displacement(warp.term[0], terms, dx, dy),
                     displacement(warp.term[1], terms, dx, dy), lam_mask_bits(chunks[i].weight > 0),
                     &g))
      return false;
    g = chunks[i].weight * (g - level);
    sum_g += g;
    sum_gg += g * g;
    sum_fg += g * chunks[i].f;
    LAM_UNROLL
    for (int axis = 0; axis < 2; axis++)
      add_moments(sum_jg[axis], terms, g * chunks[i].gradient[axis], dx * scale, dy * scale);
  }
  *sums = (lam_comparison){level, total(sum_g), total(sum_gg), total(sum_fg), {0}};
  LAM_UNROLL
  for (int k = 0; k < 2 * terms; k++) sums->sum_jg[k] = total(sum_jg[k / terms][k % terms]);
  return true;
}

bool LAM_KERNEL(lam_subset_compare)(const lam_subset *subset, const lam_spline *deformed,
                                    const lam_warp *warp, lam_comparison *sums) {
  if (subset->terms == LAM_AFFINE) return compare(subset, deformed, *warp, LAM_AFFINE, sums);
  return compare(subset, deformed, *warp, LAM_QUADRATIC, sums);
}
