/* Transient conduction in a plate.
 *
 * Steps are explicit, with as many stages as make them accurate (legendre.h). After each change of
 * the source they start small, and grow with the time since, as the field smooths out. */
#ifndef LAM_SOLVER_H
#define LAM_SOLVER_H

#include "heat/cavity.h"
#include "heat/snapshot.h"

/* The share of a pixel in which a camera behind the plate sees a hole's floor. */
typedef struct {
  int32_t row, column, node;
  float share;
} lam_glimpse;

typedef struct {
  lam_plate plate;  /* without what it pointed to */
  double thickness; /* m */
  lam_body body;
  lam_stencil stencil;
  int32_t cavity_count;
  lam_cavity *cavities;   /* [defect], up to the last hole; none without radiosity */
  int64_t *first_glimpse; /* [row], and one more */
  lam_glimpse *glimpses;

  float *storage;
  float *field[2];          /* the rise above ambient, and the next one */
  float *change[2], *drive; /* for the stages */
  double hottest;           /* the largest rise */
  double time, level;
  double age;     /* how long the source has been as good as steady */
  double step;    /* the length of the last one */
  double trusted; /* the longest next step that radiation is expected to allow */

  lam_face filmed;  /* in the last step */
  float *snapshots; /* [row][snapshot][column], of that face */
} lam_heat;

/* At ambient, at time 0. Release *out with lam_heat_free, after a failure too. */
lam_status lam_heat_create(lam_context *ctx, const lam_plate *plate, lam_heat **out);

void lam_heat_free(lam_heat *heat); /* accepts NULL */

/* Takes one step with the source at `level` times its power. It ends at `until` or before.
 * Frames within it can then be had of the `filmed` face. A failure leaves the plate as it was. */
lam_status lam_heat_step(lam_context *ctx, lam_heat *heat, double level, double until,
                         lam_face filmed);

/* Where a node is in a field. */
static inline int64_t lam_heat_index(const lam_heat *heat, int32_t pixel, int32_t node) {
  return pixel / heat->plate.columns * heat->stencil.plane + node * heat->stencil.pitch +
         pixel % heat->plate.columns;
}

#endif
