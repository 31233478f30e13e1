/* The rate of change of every node, in the form that the kernel reads:
 *
 *   dT/dt = sum over neighbours of weight (T' - T) - convect T - radiate ((Ta + T)^4 - Ta^4)
 *           + level * light
 *
 * T is the rise above the ambient Ta. A field is [row][node][column], with rows padded to whole
 * vectors. Nearly all vectors of a layer have the same weights, so a line is a few runs of vectors,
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
  LAM_OWN, /* of the node's own T: minus the sum of those up to LAM_CONVECT */
  LAM_WEIGHTS
};

typedef struct {
  int32_t vectors;
  int32_t weights; /* a block of [LAM_WEIGHTS][lanes] */
  int32_t light;   /* the first of its vectors of light, or -1 */
  bool radiates;
} lam_run;

typedef struct lam_stencil lam_stencil;

/* What a sum takes from the two stages before the present one. */
typedef struct {
  float of_now, of_before;
} lam_share;

/* For numbers or vectors. */
#define LAM_ADD_SHARE(sum, share, now, before)                                                     \
  ((share).of_now * (now) + ((share).of_before * (before) + (sum)))

/* Stages hold the change since the start of the step, not the temperature. On a fine grid a stage
 * adds so little that f32 would round it away beside the temperature itself. */
typedef struct {
  enum {
    LAM_FIRST_STAGE,   /* out = gain (1 - held) dT/dt(start); writes `drive` and clears `sum` */
    LAM_NEXT_STAGE,    /* out = kept + gain (dT/dt(start + now) - held dT/dt(start)) */
    LAM_SUMMING_STAGE, /* the same, and sum += summed */
    LAM_LAST_SUM,      /* sum += summed + start */
  } kind;
  float gain, held, level;
  const float *start, *now, *before; /* `out` may be `before` */
  float *drive;                      /* the terms that depend on `start` alone */
  float *out, *sum;
  lam_share kept, summed;
} lam_stage;

typedef struct {
  int lanes;
  /* Does a stage on one row. Returns the largest magnitude in a last sum, or NaN. */
  float (*advance)(const lam_stencil *stencil, const lam_stage *stage, int64_t row);
} lam_stencil_kernel;

LAM_KERNEL_DECLARE(lam_stencil_kernel, lam_stencil_kernel_for, (void));

struct lam_stencil {
  lam_stencil_kernel kernel;
  int64_t pitch, plane; /* floats from one node of a column to the next, and from row to row */
  float ambient;
  int64_t *first_run; /* [row], and one more */
  lam_run *runs;
  float *weights, *light;
  /* The largest over all nodes. Twice the sum of the weights bounds the eigenvalues. */
  double fastest, most_radiate;
};

/* Release with lam_stencil_release, after a failure too. */
lam_status lam_stencil_init(lam_context *ctx, const lam_body *body, lam_stencil *stencil);

void lam_stencil_release(lam_stencil *stencil);

/* (Ta + T)^4 - Ta^4 without cancellation, for numbers or vectors. */
#define LAM_FOURTH_POWER_RISE(ambient, t)                                                          \
  ((t) * ((t) + 2 * (ambient)) * (((t) + (ambient)) * ((t) + (ambient)) + (ambient) * (ambient)))

#endif
