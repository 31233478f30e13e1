/* The rate of change of every node, in the form that the kernel reads:
 *
 *   dT/dt = sum over neighbours of weight (T' - T) - convect T - radiate ((Ta + T)^4 - Ta^4)
 *           + level * light
 *
 * T is the rise above the ambient Ta. A field is [row][node][column], with rows padded to whole
 * vectors. Nearly all vectors of a layer have the same weights, so a row is a few runs of vectors,
 * each of which keeps its weights in registers. */
#ifndef LAM_STENCIL_H
#define LAM_STENCIL_H

#include "base/dispatch.h"
#include "heat/body.h"

enum {
  LAM_TO_LEFT,
  LAM_TO_RIGHT,
  LAM_TO_ROW_BEFORE,
  LAM_TO_ROW_AFTER,
  LAM_TO_FRONT,
  LAM_TO_REAR,
  LAM_CONVECT,
  LAM_RADIATE,
  LAM_WEIGHTS
};

typedef struct {
  int32_t vectors;
  int32_t weights; /* a block of [LAM_WEIGHTS][lanes] */
  int32_t light;   /* the first of its vectors of light, or -1 */
  bool loses;      /* whether it convects or radiates */
} lam_run;

typedef struct lam_stencil lam_stencil;

/* out = before + keep (now - before) + gain dT/dt(now). `out` may be `before`. */
typedef struct {
  const lam_stencil *stencil;
  const float *now, *before;
  float *out;
  float keep, gain, level;
} lam_stage;

/* A lam_task over rows, and the width of its vectors. */
typedef struct {
  int lanes;
  void (*advance_rows)(void *stage, int64_t begin, int64_t end, int worker);
} lam_stencil_kernel;

LAM_KERNEL_DECLARE(lam_stencil_kernel, lam_stencil_kernel_for, (void));

struct lam_stencil {
  lam_stencil_kernel kernel;
  int64_t pitch, plane; /* floats from one node of a column to the next, and from row to row */
  float ambient;
  int64_t *first_run; /* [row + 1] */
  lam_run *runs;
  float *weights, *light;
  /* The largest over all nodes. Twice the sum of the weights bounds the eigenvalues. */
  double fastest, most_radiate, most_light;
};

/* Release with lam_stencil_release, after a failure too. */
lam_status lam_stencil_init(lam_context *ctx, const lam_body *body, lam_stencil *stencil);

void lam_stencil_release(lam_stencil *stencil);

/* (Ta + T)^4 - Ta^4 without cancellation, for numbers or vectors. */
#define LAM_FOURTH_POWER_RISE(ambient, t)                                                          \
  ((t) * ((t) + 2 * (ambient)) * (((t) + (ambient)) * ((t) + (ambient)) + (ambient) * (ambient)))

#endif
