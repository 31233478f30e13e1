/* A grid of material points, and the reference picture in which they are known. */
#ifndef LAM_TRACKER_H
#define LAM_TRACKER_H

#include "dic/fit.h"

enum { LAM_LEAST_RADIUS = 3, LAM_MAX_RADIUS = 250 };

/* Pixels from x to x + width - 1, and from y to y + height - 1. */
typedef struct {
  int64_t x, y, width, height;
} lam_rectangle;

typedef struct {
  int64_t radius, step, search;
  int terms;
  bool square;
  double least_correlation;
  const lam_rectangle *rectangle; /* NULL, or the region */
  const lam_array *mask;          /* NULL, or contiguous u8 that is not 0 in the region */
} lam_tracker_options;

typedef struct {
  double x, y;      /* in the present reference */
  float back[2][2]; /* takes an offset from there to one in the first reference */
  uint8_t reason;   /* why it cannot be matched at all, or LAM_MATCHED */
} lam_site;

/* Room for one thread's subset. */
typedef struct {
  lam_subset subset;
  lam_footprint shape; /* the subset's; its weights are `cut` or a whole shape's */
  float *cut;
  int32_t *queue; /* [pixel of a footprint] */
} lam_workbench;

enum { LAM_MASK_BLOCK = 8, LAM_SIDES = 8 };

/* The x and y of each, in opposite pairs. The first four lie along the axes. */
static const int LAM_SIDE_DIRECTION[LAM_SIDES][2] = {{-1, 0},  {1, 0}, {0, -1}, {0, 1},
                                                     {-1, -1}, {1, 1}, {-1, 1}, {1, -1}};

/* A step in displacement, beyond what the gradients explain, that counts as a crack. */
static const double LAM_JUMP = 1; /* px */

typedef struct {
  lam_tracker_options options; /* without the region */
  lam_rectangle rectangle;     /* the whole picture if none was given */
  uint8_t *mask;               /* NULL, or [row][column] of the first reference */
  bool *block_inside;          /* [row / LAM_MASK_BLOCK][column / LAM_MASK_BLOCK] */
  lam_photo reference;
  int32_t updates; /* of the reference */

  /* Node (row, column) began at (first_x + column step, first_y + row step). */
  int32_t rows, columns, first_x, first_y;
  lam_site *sites;
  lam_photo former_reference; /* these two undo the last update */
  lam_site *former_sites;
  lam_footprint whole, core;      /* a subset, and its inner half */
  lam_footprint sides[LAM_SIDES]; /* a little more than the half of it in each direction */
  int workbench_count;
  lam_workbench workbenches[LAM_MAX_THREADS];
} lam_tracker;

/* Release *out with lam_tracker_free, after a failure too. */
lam_status lam_tracker_create(lam_context *ctx, const lam_array *reference,
                              const lam_tracker_options *options, lam_tracker **out);

void lam_tracker_free(lam_tracker *tracker); /* accepts NULL */

/* Makes sure of a workbench for each of the context's threads. */
lam_status lam_tracker_equip(lam_context *ctx, lam_tracker *tracker);

/* Makes `image`, to which `fits` [node] lead, the reference. A failure changes nothing. */
lam_status lam_tracker_update(lam_context *ctx, lam_tracker *tracker, const lam_fit *fits,
                              const lam_array *image);

/* Undoes the last update. False if there is none to undo. */
bool lam_tracker_revert(lam_tracker *tracker);

/* Fails unless `image` has the size of the reference; `what` names it. */
lam_status lam_tracker_check_size(lam_context *ctx, const lam_tracker *tracker, const char *what,
                                  const lam_array *image);

static inline int32_t lam_tracker_nodes(const lam_tracker *t) { return t->rows * t->columns; }

static inline int32_t lam_first_x(const lam_tracker *t, int32_t node) {
  return t->first_x + node % t->columns * (int32_t)t->options.step;
}

static inline int32_t lam_first_y(const lam_tracker *t, int32_t node) {
  return t->first_y + node / t->columns * (int32_t)t->options.step;
}

/* A subset is centred on the pixel nearest to its point, which is never left of the picture. */
static inline int32_t lam_nearest_pixel(double position) { return (int32_t)(position + 0.5); }

/* The fit's warp about the point itself. */
lam_warp lam_site_warp(const lam_site *site, const lam_fit *fit);

/* The warp of node `from`, about the centre of the subset of node `to`. */
lam_warp lam_warp_carried(const lam_tracker *tracker, const lam_fit *fits, int32_t from,
                          int32_t to);

#endif
