/* Statistics of a photograph's pattern, in a bounded number of tiles spread evenly over it. */
#ifndef LAM_TEXTURE_H
#define LAM_TEXTURE_H

#include "base/array.h"

typedef struct {
  const lam_array *image; /* [row, column], of any type; a pixel that is not finite is left out */
  const lam_array *mask;  /* NULL, or of the same shape: its zeros are left out */
  int64_t spacing;        /* a tile reads every so many pixels; from 1 to the shorter side */
} lam_texture;

/* What is known of a tile. All are NaN if under a quarter is there. Levels are grey levels. */
typedef enum {
  /* The full width of the autocorrelation at half height, noise aside, in pixels. NaN unless it
   * falls so far along both axes within a sixth of the tile, which an edge or a shade does not. */
  LAM_TILE_SIZE,
  LAM_TILE_DEVIATION,
  LAM_TILE_COHERENCE, /* the correlation of neighbouring samples: 0 for noise */
  LAM_TILE_GRADIENT,  /* the root mean square of a central difference along one axis */
  LAM_TILE_COVERAGE,  /* the share of the dark pixels */
  LAM_TILE_CONTRAST,  /* the mean of the bright pixels less that of the dark */
  LAM_TILE_PEAK,      /* the brightest level */
  LAM_TILE_AT_PEAK,   /* the share of the pixels at that level */
  LAM_TILE_AT_ZERO,
  LAM_TILE_MEASURES
} lam_tile_measure;

/* "size", "deviation", ... in that order. */
extern const char *const lam_tile_measure_names[LAM_TILE_MEASURES];

int64_t lam_texture_tiles(const lam_texture *texture);

/* Fills out[measure][tile]. */
void lam_texture_measure(lam_context *ctx, const lam_texture *texture, double *out);

#endif
