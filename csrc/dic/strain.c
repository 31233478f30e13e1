#include "dic/strain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "dic/match.h"

/* A window needs a fifth of its nodes, spread in every direction over a twentieth of a whole
 * window's variance; at a right-angled corner it has a quarter, and an eighth. */
static const double LEAST_SHARE = 0.2;
static const double LEAST_SPREAD = 0.05;

typedef struct {
  int16_t row, column;
} offset;

typedef struct {
  lam_strain_job job;
  int32_t reach, side;
  int32_t half_width[2 * LAM_MAX_STRAIN_RADIUS + 1]; /* of each of the window's rows */
  double nodes, squares; /* of a whole window: its count, and its sum of squared column offsets */
  uint8_t *open;         /* [node]: links that can be followed */
  offset *queues;        /* [worker][side * side] */
  bool *seen;            /* likewise */
} fitting;

static bool is_valid(const lam_strain_job *job, int64_t node) {
  return isfinite(job->u[node] + job->v[node]);
}

static void find_open_links(void *argument, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const fitting *f = argument;
  const lam_strain_job *job = &f->job;
  for (int64_t node = begin * job->columns; node < end * job->columns; node++) {
    bool right = node % job->columns < job->columns - 1 && is_valid(job, node + 1);
    bool down = node / job->columns < job->rows - 1 && is_valid(job, node + job->columns);
    int links = is_valid(job, node) ? right * LAM_LINK_RIGHT | down * LAM_LINK_DOWN : 0;
    f->open[node] = (uint8_t)(job->links ? links & job->links[node] : links);
  }
}

/* gradient[displacement][direction], for each node's distance. False unless the window is whole. */
static bool fit_whole(const fitting *f, int64_t row, int64_t column, double gradient[2][2]) {
  const lam_strain_job *job = &f->job;
  if (lam_min(row, column) < f->reach || row + f->reach >= job->rows ||
      column + f->reach >= job->columns)
    return false;
  double sums[2][2] = {{0}};
  for (int64_t i = -f->reach; i <= f->reach; i++) {
    int64_t middle = (row + i) * job->columns + column;
    int links = LAM_LINK_RIGHT | LAM_LINK_DOWN;
    double line[2] = {0, 0};
    for (int64_t last = f->half_width[i + f->reach], j = -last; j <= last; j++) {
      const double value[] = {job->u[middle + j], job->v[middle + j]};
      links &= f->open[middle + j];
      for (int k = 0; k < 2; k++) line[k] += value[k], sums[k][0] += (double)j * value[k];
    }
    if (links != (LAM_LINK_RIGHT | LAM_LINK_DOWN)) return false;
    for (int k = 0; k < 2; k++) sums[k][1] += (double)i * line[k];
  }
  for (int k = 0; k < 4; k++) gradient[k / 2][k % 2] = sums[k / 2][k % 2] / f->squares;
  return true;
}

/* Lists the window's nodes that connect to its centre, and returns their count. */
static int32_t flood(const fitting *f, int64_t centre, int worker) {
  int64_t room = (int64_t)f->side * f->side;
  offset *queue = f->queues + worker * room;
  bool *seen = (bool *)memset(f->seen + worker * room, 0, (size_t)room) + room / 2;
  int64_t columns = f->job.columns;
  int32_t count = 1;
  queue[0] = (offset){0, 0};
  seen[0] = true;
  for (const offset *at = queue; at < queue + count; at++) {
    int64_t node = centre + at->row * columns + at->column;
    const bool open[] = {f->open[node] & LAM_LINK_RIGHT, f->open[node] & LAM_LINK_DOWN,
                         node >= 1 && f->open[node - 1] & LAM_LINK_RIGHT,
                         node >= columns && f->open[node - columns] & LAM_LINK_DOWN};
    static const offset STEP[] = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
    for (int side = 0; side < 4; side++) {
      int row = at->row + STEP[side].row;
      int column = at->column + STEP[side].column;
      if (!open[side] || abs(row) > f->reach || abs(column) > f->half_width[row + f->reach] ||
          seen[row * f->side + column])
        continue;
      seen[row * f->side + column] = true;
      queue[count++] = (offset){(int16_t)row, (int16_t)column};
    }
  }
  return count;
}

static bool fit_cut(const fitting *f, int64_t centre, int worker, double gradient[2][2]) {
  int32_t count = flood(f, centre, worker);
  if (count < 3 || count < LEAST_SHARE * f->nodes) return false;
  const offset *nodes = f->queues + (int64_t)worker * f->side * f->side;
  double mean[2] = {0, 0};
  for (const offset *at = nodes; at < nodes + count; at++)
    mean[0] += at->column, mean[1] += at->row;
  double xx = 0;
  double xy = 0;
  double yy = 0;
  double sums[2][2] = {{0}};
  for (const offset *at = nodes; at < nodes + count; at++) {
    int64_t node = centre + at->row * f->job.columns + at->column;
    double x = at->column - mean[0] / count;
    double y = at->row - mean[1] / count;
    const double value[] = {f->job.u[node] - f->job.u[centre], f->job.v[node] - f->job.v[centre]};
    xx += x * x, xy += x * y, yy += y * y;
    for (int k = 0; k < 2; k++) sums[k][0] += x * value[k], sums[k][1] += y * value[k];
  }
  double narrowest = (xx + yy) / 2 - sqrt(pow((xx - yy) / 2, 2) + xy * xy);
  if (narrowest / count < LEAST_SPREAD * f->squares / f->nodes) return false;
  for (int k = 0; k < 2; k++) {
    gradient[k][0] = (yy * sums[k][0] - xy * sums[k][1]) / (xx * yy - xy * xy);
    gradient[k][1] = (xx * sums[k][1] - xy * sums[k][0]) / (xx * yy - xy * xy);
  }
  return true;
}

/* E = (H + H^T + H^T H) / 2 for the displacement gradient H; the small strain lacks the product. */
static void fit_rows(void *argument, int64_t begin, int64_t end, int worker) {
  const fitting *f = argument;
  const lam_strain_job *job = &f->job;
  for (int64_t row = begin; row < end; row++)
    for (int64_t column = 0, node = row * job->columns; column < job->columns; column++, node++) {
      double h[2][2] = {{NAN, NAN}, {NAN, NAN}};
      if (is_valid(job, node) && !fit_whole(f, row, column, h)) fit_cut(f, node, worker, h);
      for (int k = 0; k < 4; k++) h[k / 2][k % 2] /= job->step;
      double half = job->green_lagrange ? 0.5 : 0;
      job->exx[node] = h[0][0] + half * (h[0][0] * h[0][0] + h[1][0] * h[1][0]);
      job->eyy[node] = h[1][1] + half * (h[0][1] * h[0][1] + h[1][1] * h[1][1]);
      job->exy[node] = (h[0][1] + h[1][0]) / 2 + half * (h[0][0] * h[0][1] + h[1][0] * h[1][1]);
    }
}

lam_status lam_strain(lam_context *ctx, const lam_strain_job *job) {
  if (!(job->radius >= 1))
    return lam_fail(ctx, LAM_EINVAL,
                    "a strain window of radius %g has too few points; the least radius is 1 node",
                    job->radius);
  if (job->radius > LAM_MAX_STRAIN_RADIUS)
    return lam_fail(ctx, LAM_EINVAL, "the strain radius is at most %d nodes, got %g",
                    LAM_MAX_STRAIN_RADIUS, job->radius);
  if (!(job->step > 0))
    return lam_fail(ctx, LAM_EINVAL, "step must be positive, got %g", job->step);
  fitting f = {.job = *job, .reach = (int32_t)job->radius};
  f.side = 2 * f.reach + 1;
  for (int32_t i = -f.reach; i <= f.reach; i++) {
    double last = f.half_width[i + f.reach] = (int32_t)sqrt(job->radius * job->radius - i * i);
    f.nodes += 2 * last + 1;
    f.squares += last * (last + 1) * (2 * last + 1) / 3;
  }
  int64_t room = (int64_t)lam_parallel_workers(ctx, job->rows, 1) * f.side * f.side;
  f.open = lam_alloc(ctx, job->rows * job->columns, sizeof *f.open);
  f.queues = lam_alloc(ctx, room, sizeof *f.queues);
  f.seen = lam_alloc(ctx, room, sizeof *f.seen);
  bool allocated = f.open && f.queues && f.seen;
  if (allocated) {
    lam_parallel_for(ctx, job->rows, 16, find_open_links, &f);
    lam_parallel_for(ctx, job->rows, 1, fit_rows, &f);
  }
  lam_free(f.open);
  lam_free(f.queues);
  lam_free(f.seen);
  return allocated ? LAM_OK : LAM_ENOMEM;
}
