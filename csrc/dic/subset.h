/* A subset: the pixels round one point of the reference picture, and the sums over them that
 * matching needs. It is stored as chunks, each one vector of neighbours in a row. */
#ifndef LAM_SUBSET_H
#define LAM_SUBSET_H

#include "base/dispatch.h"
#include "dic/spline.h"

/* A displacement is a polynomial in 1, dx, dy, dx^2, dx dy, dy^2, for offsets from the subset's
 * centre: its first three terms if affine. The unknowns are the terms of u, then those of v. */
enum { LAM_AFFINE = 3, LAM_QUADRATIC = 6, LAM_MAX_UNKNOWNS = 2 * LAM_QUADRATIC };

typedef struct {
  float term[2][LAM_QUADRATIC];
} lam_warp;

/* Which pixels belong. Row i, from 0, is dy = i - radius; column j is dx = j - radius. */
typedef struct {
  int32_t radius;
  int32_t pitch;  /* leaves a vector of zeros after each row */
  int32_t *reach; /* [row]: nothing belongs with a larger |dx| */
  float *weight;  /* [row][pitch]: 1 or 0 */
} lam_footprint;

enum { LAM_WIDEST_CHUNK = 16, LAM_CHUNK_VECTORS = 4 };

typedef struct {
  int32_t x, y, radius, terms;
  int32_t chunks;
  int32_t (*offset)[2]; /* [chunk]: dx and dy of its first pixel */
  float *vectors;       /* [chunk]: weights, grey levels less their mean, and both gradients */
  /* With f for the grey levels less their mean, and J for their derivatives by the unknowns, where
   * offsets count in radii: */
  double pixels, mean, sum_ff;
  double sum_j[LAM_MAX_UNKNOWNS], sum_jf[LAM_MAX_UNKNOWNS];
  double sum_jj[LAM_MAX_UNKNOWNS][LAM_MAX_UNKNOWNS];
} lam_subset;

/* With g for the deformed picture's grey levels under the warped subset, less `level`. */
typedef struct {
  double level;
  double sum_g, sum_gg, sum_fg, sum_jg[LAM_MAX_UNKNOWNS];
} lam_comparison;

/* Fills a subset whose x, y, terms and memory are set. Pixels that belong lie in the picture. */
LAM_KERNEL_DECLARE(void, lam_subset_gather,
                   (lam_subset * subset, const lam_photo *reference, const lam_footprint *shape));

/* False if the warp takes a pixel out of the picture. Its gradients must be of order 1 at most. */
LAM_KERNEL_DECLARE(bool, lam_subset_compare,
                   (const lam_subset *subset, const lam_spline *deformed, const lam_warp *warp,
                    lam_comparison *sums));

#endif
