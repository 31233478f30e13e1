/* The matrices of F(4, 3) at the points 0, a, -a, b, -b and infinity: four outputs of a filter g on
 * six inputs d are A^T ((G g) * (B^T d)). Each lane is a channel. For kernels only. */
#ifndef LAM_WINOGRAD_TRANSFORM_H
#define LAM_WINOGRAD_TRANSFORM_H

#include "base/simd.h"

/* Their powers are exact in f32, and they lose less to rounding than the usual 1 and 2. */
#define POINT_A 0.625F
#define POINT_B 1.5F
#define SQUARE_A (POINT_A * POINT_A)
#define SQUARE_B (POINT_B * POINT_B)

/* One over the product of a point's distances to the other finite points. */
#define WEIGHT_0 (1 / (SQUARE_A * SQUARE_B))
#define WEIGHT_A (1 / (2 * SQUARE_A * (SQUARE_A - SQUARE_B)))
#define WEIGHT_B (1 / (2 * SQUARE_B * (SQUARE_B - SQUARE_A)))

typedef void lam_transform(const lam_vf32 from[], lam_vf32 to[]);

/* even + point * odd, at a point and at its negative. */
LAM_INLINE void lam_point_pair(lam_vf32 even, float point, lam_vf32 odd, lam_vf32 p[]) {
  p[0] = even + point * odd;
  p[1] = even - point * odd;
}

/* B^T, from 6 to 6. */
LAM_INLINE void lam_points_of_input(const lam_vf32 d[], lam_vf32 p[]) {
  p[0] = d[4] - (SQUARE_A + SQUARE_B) * d[2] + SQUARE_A * SQUARE_B * d[0];
  lam_point_pair(d[4] - SQUARE_B * d[2], POINT_A, d[3] - SQUARE_B * d[1], p + 1);
  lam_point_pair(d[4] - SQUARE_A * d[2], POINT_B, d[3] - SQUARE_A * d[1], p + 3);
  p[5] = d[5] - (SQUARE_A + SQUARE_B) * d[3] + SQUARE_A * SQUARE_B * d[1];
}

/* G, from 3 to 6. */
LAM_INLINE void lam_points_of_filter(const lam_vf32 g[], lam_vf32 p[]) {
  p[0] = WEIGHT_0 * g[0];
  lam_point_pair(WEIGHT_A * (g[0] + SQUARE_A * g[2]), WEIGHT_A * POINT_A, g[1], p + 1);
  lam_point_pair(WEIGHT_B * (g[0] + SQUARE_B * g[2]), WEIGHT_B * POINT_B, g[1], p + 3);
  p[5] = g[2];
}

/* G^T, from 6 to 3. */
LAM_INLINE void lam_filter_of_points(const lam_vf32 p[], lam_vf32 g[]) {
  g[0] = WEIGHT_0 * p[0] + WEIGHT_A * (p[1] + p[2]) + WEIGHT_B * (p[3] + p[4]);
  g[1] = WEIGHT_A * POINT_A * (p[1] - p[2]) + WEIGHT_B * POINT_B * (p[3] - p[4]);
  g[2] = p[5] + WEIGHT_A * SQUARE_A * (p[1] + p[2]) + WEIGHT_B * SQUARE_B * (p[3] + p[4]);
}

/* A, from 4 to 6. */
LAM_INLINE void lam_points_of_output(const lam_vf32 y[], lam_vf32 p[]) {
  p[0] = y[0];
  lam_point_pair(y[0] + SQUARE_A * y[2], POINT_A, y[1] + SQUARE_A * y[3], p + 1);
  lam_point_pair(y[0] + SQUARE_B * y[2], POINT_B, y[1] + SQUARE_B * y[3], p + 3);
  p[5] = y[3];
}

/* A^T, from 6 to 4. */
LAM_INLINE void lam_output_of_points(const lam_vf32 p[], lam_vf32 y[]) {
  y[0] = p[0] + (p[1] + p[2]) + (p[3] + p[4]);
  y[1] = POINT_A * (p[1] - p[2]) + POINT_B * (p[3] - p[4]);
  y[2] = SQUARE_A * (p[1] + p[2]) + SQUARE_B * (p[3] + p[4]);
  y[3] = p[5] + SQUARE_A * POINT_A * (p[1] - p[2]) + SQUARE_B * POINT_B * (p[3] - p[4]);
}

#endif
