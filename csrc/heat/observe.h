/* What can be read from a heated plate. Temperatures are in K. From the rear, the floors of the
 * holes are seen. */
#ifndef LAM_OBSERVE_H
#define LAM_OBSERVE_H

#include "base/random.h"
#include "heat/solver.h"

typedef struct {
  double noise;      /* standard deviation, K */
  lam_stream stream; /* of the first frame; each next one takes the next sample */
  int64_t count;
  const double *times; /* [count], within the last step */
} lam_exposure;

/* Fills out[frame][row][column] with the face that the last step filmed. */
lam_status lam_heat_frames(lam_context *ctx, const lam_heat *heat, const lam_exposure *exposure,
                           float *out);

/* Fills out[row][column] with the front or the rear, as it is now. */
void lam_heat_face(const lam_heat *heat, lam_face face, float *out);

/* Fills out[node][row][column], with NaN inside holes. */
void lam_heat_volume(const lam_heat *heat, float *out);

/* J stored above ambient. */
double lam_heat_energy(const lam_heat *heat);

/* For the solver, once. */
lam_status lam_heat_find_glimpses(lam_context *ctx, lam_heat *heat);

/* For the solver: adds one row of what a stage is about to read. A first stage begins afresh. */
void lam_heat_add_to_snapshots(const lam_context *ctx, const lam_heat *heat, lam_face face,
                               const lam_stage *stage, const lam_snapshot_shares *shares,
                               int64_t row);

#endif
