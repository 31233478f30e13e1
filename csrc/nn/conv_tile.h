/* The register tile that the convolution's kernels share: a few rows of sums, each as wide as one
 * panel of the output channels. For kernels only. */
#ifndef LAM_CONV_TILE_H
#define LAM_CONV_TILE_H

#include "base/simd.h"

enum { LAM_TILE_ROWS = 8, LAM_TILE_VECTORS = 3 };

/* `rows` and `vectors` must be constants wherever a tile is used, for it to live in registers. */
typedef struct {
  int rows, vectors;
  int64_t width; /* channels */
} lam_tile;

typedef lam_vf32 lam_tile_sums[LAM_TILE_ROWS][LAM_TILE_VECTORS];

/* The channels of the next panel. Four vectors go as two and two, since a lone one is slow. */
LAM_INLINE int64_t lam_panel_width(int64_t channels_left) {
  int64_t vectors = lam_ceil_div(channels_left, LAM_F32_LANES);
  vectors = vectors == LAM_TILE_VECTORS + 1 ? 2 : lam_min(vectors, LAM_TILE_VECTORS);
  return lam_min(channels_left, vectors * LAM_F32_LANES);
}

/* The tallest tile that leaves registers for its factors. */
LAM_INLINE lam_tile lam_tile_of(int vectors, int64_t width) {
  int rows = LAM_VECTOR_REGISTERS == 32 || vectors == 1 ? LAM_TILE_ROWS : 12 / vectors;
  return (lam_tile){rows, vectors, width};
}

/* The first channel of vector `v`. The last steps back to end with the panel, and needs no mask. */
LAM_INLINE int64_t lam_tile_channel(lam_tile tile, int v) {
  return v > 0 && v == tile.vectors - 1 ? tile.width - LAM_F32_LANES : (int64_t)v * LAM_F32_LANES;
}

LAM_INLINE void lam_tile_load(lam_tile tile, const float *from, lam_vf32 row[]) {
  LAM_UNROLL
  for (int v = 0; v < tile.vectors; v++)
    row[v] = lam_load_some(from + lam_tile_channel(tile, v),
                           tile.vectors > 1 ? LAM_F32_LANES : tile.width);
}

LAM_INLINE void lam_tile_store(lam_tile tile, float *to, const lam_vf32 row[]) {
  LAM_UNROLL
  for (int v = 0; v < tile.vectors; v++)
    lam_store_some(to + lam_tile_channel(tile, v), row[v],
                   tile.vectors > 1 ? LAM_F32_LANES : tile.width);
}

/* sums += item * factors */
LAM_INLINE void lam_tile_add(lam_tile tile, lam_vf32 sums[], float item, const lam_vf32 factors[]) {
  LAM_UNROLL
  for (int v = 0; v < tile.vectors; v++) sums[v] += lam_splat(item) * factors[v];
}

#endif
