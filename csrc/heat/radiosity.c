/* View factors inside a hole, by casting rays, and the radiosity equations that follow. The
 * surroundings are black, and all radiation counts above what they send, so the mouth sends none.
 */
#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "heat/cavity.h"
#include "linalg/blas.h"

enum { N = LAM_PATCHES, RAYS = 1 << 14 };

typedef struct {
  double draws[RAYS][4];
  double hits[N][N], cast[N], escaped[N];
  double view[N][N], system[N][N];
} tally;

static void score(tally *t, const lam_defect *hole, const lam_spot *from, const lam_spot *to) {
  int32_t patch = lam_cavity_patch(hole, from);
  t->cast[patch]++;
  if (to) t->hits[patch][lam_cavity_patch(hole, to)]++;
  else t->escaped[patch]++;
}

/* A diffuse ray leaves a surface through a uniform point of the unit disc that lies on it. */
static void cast(tally *t, const lam_defect *hole, const lam_spot *from, const double draw[2]) {
  double out = sqrt(1 - draw[0]);
  double u = sqrt(draw[0]) * cos(2 * M_PI * draw[1]);
  double v = sqrt(draw[0]) * sin(2 * M_PI * draw[1]);
  lam_point n = from->normal;
  lam_point across =
      from->on_floor ? (lam_point){u, v} : (lam_point){-out * n.x - u * n.y, -out * n.y + u * n.x};
  double rise = from->on_floor ? out : v;
  lam_point slope = {across.x / fabs(rise), across.y / fabs(rise)};
  /* A rising ray is a falling one in the hole turned over, whose floor is the mouth. */
  double mirror = hole->near + hole->far;
  lam_spot to = lam_cavity_trace(hole, from->at, rise > 0 ? mirror - from->z : from->z, slope);
  if (rise > 0) to.z = mirror - to.z;
  score(t, hole, from, rise > 0 && to.on_floor ? NULL : &to);
}

/* Every fourth ray starts in the box round the floor, and the others on the wall. */
static void cast_rays(const lam_context *ctx, tally *t, const lam_defect *hole) {
  lam_random_uniform(ctx, (lam_stream){0}, 0, 4 * RAYS, (double *)t->draws);
  lam_box box = lam_outline_box(&hole->outline);
  double inset = 1e-9 * lam_outline_length(&hole->outline);
  for (int i = 0; i < RAYS; i++) {
    const double *draw = t->draws[i];
    double stratum = (i + draw[2]) / RAYS;
    lam_rim rim = lam_outline_rim(&hole->outline, stratum);
    lam_spot from = {lam_point_along(rim.at, rim.normal, -inset), rim.normal,
                     hole->near + draw[3] * (hole->far - hole->near), false};
    if (i % 4 == 0) {
      from = (lam_spot){.z = hole->near, .on_floor = true};
      from.at.x = box.low.x + stratum * (box.high.x - box.low.x);
      from.at.y = box.low.y + draw[3] * (box.high.y - box.low.y);
      if (lam_outline_depth(&hole->outline, from.at, &rim) <= 0) continue;
    }
    cast(t, hole, &from, draw);
  }
}

/* The counts are noisy. Pooling both directions makes A_i F_ij = A_j F_ji, so that energy is
 * conserved, and the diagonal takes up what is then missing from each row. */
static void find_view_factors(tally *t, const double area[N]) {
  for (int i = 0; i < N; i++) {
    if (area[i] == 0 || t->cast[i] == 0) continue;
    double rest = 1 - t->escaped[i] / t->cast[i];
    for (int j = 0; j < N; j++) {
      if (j == i || area[j] == 0 || t->cast[j] == 0) continue;
      double density = t->cast[i] / area[i] + t->cast[j] / area[j];
      t->view[i][j] = (t->hits[i][j] + t->hits[j][i]) / density / area[i];
      rest -= t->view[i][j];
    }
    t->view[i][i] = rest;
  }
}

/* The irradiation is H = F (S + (1 - e) H) for sources S, so H = (I - (1 - e) F)^-1 F S. */
lam_status lam_cavity_exchange(lam_context *ctx, const lam_defect *hole, double emissivity,
                               lam_cavity *cavity) {
  tally *t = lam_calloc(ctx, 1, sizeof *t);
  if (!t) return LAM_ENOMEM;
  cast_rays(ctx, t, hole);
  find_view_factors(t, cavity->area);
  double(*solved)[N] = t->hits; /* both matrices by columns, for LAPACK */
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      t->system[j][i] = (i == j) - (1 - emissivity) * t->view[i][j];
      solved[j][i] = t->view[i][j];
    }
  lam_status status = lam_solve_dense(ctx, N, N, (double *)t->system, (double *)solved);
  for (int from = 0; from < N; from++)
    for (int to = 0; cavity->area[from] > 0 && to < N; to++)
      cavity->exchange[from][to] = (float)(emissivity * solved[from][to] / cavity->area[from]);
  lam_free(t);
  return status;
}
