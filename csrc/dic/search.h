/* The coarse search that gives a region its first guess: whole-pixel correlation of a sample of one
 * subset's pixels, over a window of the deformed picture. */
#ifndef LAM_SEARCH_H
#define LAM_SEARCH_H

#include "dic/tracker.h"

enum { LAM_MAX_PROBES = 25 * 25, LAM_CANDIDATES = 5 };

typedef struct {
  int32_t count;
  int64_t offset[LAM_MAX_PROBES]; /* in a picture, from the subset's centre */
  float value[LAM_MAX_PROBES];    /* with mean 0 and sum of squares 1 */
  float least_spread;             /* below which the deformed picture counts as blank */
} lam_probes;

typedef struct {
  int32_t u, v;
  float score;
} lam_candidate;

typedef struct {
  int count;
  lam_candidate best[LAM_CANDIDATES]; /* distinct peaks, the highest first */
  double work;                        /* comparisons of two pixels */
} lam_candidates;

/* Searches within options.search pixels of the expected displacement, for the subset that `shape`
 * describes round the centre. */
lam_status lam_search(lam_context *ctx, const lam_tracker *tracker, const lam_photo *deformed,
                      const lam_footprint *shape, const int32_t centre[2],
                      const int32_t expected[2], lam_candidates *out);

/* The best of `count` neighbouring positions of a row; its `u` counts from the first. */
LAM_KERNEL_DECLARE(lam_candidate, lam_search_run,
                   (const lam_probes *probes, const float *first, int32_t count));

enum { LAM_SEARCH_RUN = 32 };

#endif
