/* From the fits of a match to arrays on the grid. */
#include <math.h>

#include "dic/match.h"

static bool mask_joins(const lam_tracker *tracker, int32_t node, int64_t stride) {
  if (!tracker->mask) return true;
  const uint8_t *pixel = tracker->mask +
                         (int64_t)lam_first_y(tracker, node) * tracker->reference.columns +
                         lam_first_x(tracker, node);
  for (int64_t i = 1; i < tracker->options.step; i++)
    if (!pixel[i * stride]) return false;
  return true;
}

/* Both warps must lead to the same place from the point halfway between. */
static bool warps_join(const lam_tracker *tracker, const lam_fit *fits, int32_t first,
                       int32_t second) {
  if (fits[first].reason != LAM_MATCHED || fits[second].reason != LAM_MATCHED) return false;
  double dx =
      (lam_nearest_pixel(tracker->sites[second].x) - lam_nearest_pixel(tracker->sites[first].x)) /
      2.0;
  double dy =
      (lam_nearest_pixel(tracker->sites[second].y) - lam_nearest_pixel(tracker->sites[first].y)) /
      2.0;
  lam_warp a = lam_warp_recentred(&fits[first].warp, dx, dy);
  lam_warp b = lam_warp_recentred(&fits[second].warp, -dx, -dy);
  return fabsf(a.term[0][0] - b.term[0][0]) < LAM_JUMP &&
         fabsf(a.term[1][0] - b.term[1][0]) < LAM_JUMP;
}

void lam_match_read(const lam_tracker *tracker, const lam_fit *fits, const lam_match_arrays *out) {
  int32_t columns = tracker->columns;
  int32_t nodes = lam_tracker_nodes(tracker);
  for (int32_t node = 0; node < nodes; node++) {
    const lam_site *site = &tracker->sites[node];
    bool matched = fits[node].reason == LAM_MATCHED;
    lam_warp warp = lam_site_warp(site, &fits[node]);
    out->u[node] = matched ? site->x - lam_first_x(tracker, node) + warp.term[0][0] : NAN;
    out->v[node] = matched ? site->y - lam_first_y(tracker, node) + warp.term[1][0] : NAN;
    out->correlation[node] = fits[node].correlation;
    out->uncertainty[node] = matched ? fits[node].uncertainty : NAN;
    out->reason[node] = fits[node].reason;
    bool right = node % columns < columns - 1 && warps_join(tracker, fits, node, node + 1) &&
                 mask_joins(tracker, node, 1);
    bool down = node + columns < nodes && warps_join(tracker, fits, node, node + columns) &&
                mask_joins(tracker, node, tracker->reference.columns);
    out->links[node] = (uint8_t)(right * LAM_LINK_RIGHT | down * LAM_LINK_DOWN);
  }
}
