#include "dic/texture.h"

#include <math.h>

#include "base/parallel.h"

enum { SIDE = 48, LAGS = SIDE / 6, MOST_TILES = 400, TILE_GRAIN = 16, THRESHOLD_ROUNDS = 4 };

const char *const lam_tile_measure_names[] = {"size",     "deviation", "coherence",
                                              "gradient", "coverage",  "contrast",
                                              "peak",     "at_peak",   "at_zero"};

/* How the tiles lie along one axis of the picture. */
typedef struct {
  int samples;   /* of a tile */
  int64_t count; /* of tiles */
  int64_t slack; /* pixels that one tile leaves over */
} tile_axis;

typedef struct {
  const lam_texture *texture;
  tile_axis down, across;
  double *out;
} texture_job;

typedef struct {
  int64_t top, left;
  float level[SIDE + LAGS][SIDE + LAGS]; /* NaN where there is no sample */
} tile;

static texture_job plan(const lam_texture *texture) {
  tile_axis axes[2];
  for (int i = 0; i < 2; i++) {
    int64_t length = texture->image->shape[i];
    axes[i].samples = (int)lam_min(SIDE, length / texture->spacing);
    axes[i].slack = length - axes[i].samples * texture->spacing;
    axes[i].count = lam_ceil_div(length / texture->spacing, SIDE);
  }
  while (axes[0].count * axes[1].count > MOST_TILES) {
    tile_axis *longer = &axes[axes[1].count > axes[0].count];
    longer->count -= 1 + longer->count / 32;
  }
  return (texture_job){.texture = texture, .down = axes[0], .across = axes[1]};
}

static int64_t tile_start(tile_axis axis, int64_t index) {
  return axis.count == 1 ? axis.slack / 2 : axis.slack * index / (axis.count - 1);
}

static inline double item(const lam_array *array, int64_t row, int64_t column) {
  return lam_item_load(array->data, array->dtype,
                       row * array->stride[0] + column * array->stride[1]);
}

static inline float pixel(const lam_texture *texture, int64_t row, int64_t column) {
  if (texture->mask && item(texture->mask, row, column) == 0) return NAN;
  float level = (float)item(texture->image, row, column);
  return isfinite(level) ? level : NAN;
}

static void read_tile(const texture_job *job, int64_t index, tile *t) {
  int64_t spacing = job->texture->spacing;
  t->top = tile_start(job->down, index / job->across.count);
  t->left = tile_start(job->across, index % job->across.count);
  for (int i = 0; i < SIDE + LAGS; i++)
    for (int j = 0; j < SIDE + LAGS; j++)
      t->level[i][j] = i < job->down.samples && j < job->across.samples
                           ? pixel(job->texture, t->top + i * spacing, t->left + j * spacing)
                           : NAN;
}

typedef struct {
  double count, mean;
} average;

/* Sums are kept for each column, so that the loops that add to them vectorise. */
typedef struct {
  float sum[SIDE], count[SIDE];
} tally;

static inline void tally_add(tally *totals, int column, float value, bool counts) {
  totals->sum[column] += counts ? value : 0;
  totals->count[column] += counts ? 1.0F : 0;
}

static average tally_average(const tally *totals) {
  double sum = 0, count = 0;
  for (int j = 0; j < SIDE; j++) sum += totals->sum[j], count += totals->count[j];
  return (average){count, sum / count};
}

/* Of the samples from `low` to `high`, both included. */
static average levels_between(const tile *t, float low, float high) {
  tally totals = {0};
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      tally_add(&totals, j, t->level[i][j], (t->level[i][j] >= low) & (t->level[i][j] <= high));
  return tally_average(&totals);
}

static double variance_about(const tile *t, float mean) {
  tally totals = {0};
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) {
      float change = t->level[i][j] - mean;
      tally_add(&totals, j, change * change, !isnan(change));
    }
  return tally_average(&totals).mean;
}

/* Half the mean square difference of samples so far apart: the variance less their covariance. */
static double semivariance(const tile *t, int down, int across) {
  tally totals = {0};
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) {
      float change = t->level[i + down][j + across] - t->level[i][j];
      tally_add(&totals, j, change * change, !isnan(change));
    }
  return tally_average(&totals).mean / 2;
}

/* The lag at which the covariance along an axis falls to half, or NaN. Noise adds only at lag 0, so
 * a Gaussian through lags 1 and 2 gives the pattern's own variance. */
static double decay_lag(const tile *t, double variance, int samples, bool down) {
  double covariance[LAGS + 1] = {variance};
  for (int lag = 1; lag <= 2; lag++)
    covariance[lag] = variance - semivariance(t, lag * down, lag * !down);
  if (covariance[2] > 0 && covariance[1] > variance / 4)
    covariance[0] = fmin(variance, covariance[1] * cbrt(covariance[1] / covariance[2]));
  double level = covariance[0] / 2;
  for (int lag = 1; lag <= samples / 6; lag++) {
    if (lag > 2) covariance[lag] = variance - semivariance(t, lag * down, lag * !down);
    if (covariance[lag] < level)
      return lag - (level - covariance[lag]) / (covariance[lag - 1] - covariance[lag]);
  }
  return NAN;
}

/* From the picture's own neighbouring pixels, at one sample in nine. */
static double gradient(const texture_job *job, const tile *t) {
  const lam_texture *texture = job->texture;
  double sum = 0, count = 0;
  for (int i = 1; i < job->down.samples - 1; i += 3)
    for (int j = 1; j < job->across.samples - 1; j += 3) {
      int64_t y = t->top + i * texture->spacing, x = t->left + j * texture->spacing;
      double dx = pixel(texture, y, x + 1) - pixel(texture, y, x - 1);
      double dy = pixel(texture, y + 1, x) - pixel(texture, y - 1, x);
      if (!isnan(dx + dy)) sum += dx * dx + dy * dy, count += 2;
    }
  return sqrt(sum / fmax(count, 1)) / 2;
}

/* Ridler and Calvard's threshold: halfway between the means of the two classes that it makes. */
static void split_levels(const tile *t, average all, double measures[]) {
  float threshold = (float)all.mean;
  for (int round = 0; round < THRESHOLD_ROUNDS; round++) {
    average dark = levels_between(t, -INFINITY, threshold);
    double bright = levels_between(t, threshold, INFINITY).mean;
    measures[LAM_TILE_COVERAGE] = dark.count / all.count;
    measures[LAM_TILE_CONTRAST] = bright - dark.mean;
    threshold = (float)((bright + dark.mean) / 2);
  }
}

static float brightest(const tile *t) {
  float peak = -INFINITY;
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) peak = t->level[i][j] > peak ? t->level[i][j] : peak;
  return peak;
}

static void measure_tile(const texture_job *job, const tile *t, double measures[]) {
  for (int i = 0; i < LAM_TILE_MEASURES; i++) measures[i] = NAN;
  average all = levels_between(t, -INFINITY, INFINITY);
  if (4 * all.count < job->down.samples * job->across.samples) return;
  double variance = variance_about(t, (float)all.mean);
  double lags = decay_lag(t, variance, job->down.samples, true) +
                decay_lag(t, variance, job->across.samples, false);
  float peak = brightest(t);
  measures[LAM_TILE_SIZE] = lags * (double)job->texture->spacing;
  measures[LAM_TILE_DEVIATION] = sqrt(variance);
  measures[LAM_TILE_COHERENCE] = 1 - (semivariance(t, 0, 1) + semivariance(t, 1, 0)) / 2 / variance;
  measures[LAM_TILE_GRADIENT] = gradient(job, t);
  measures[LAM_TILE_PEAK] = peak;
  measures[LAM_TILE_AT_PEAK] = levels_between(t, peak, peak).count / all.count;
  measures[LAM_TILE_AT_ZERO] = levels_between(t, 0, 0).count / all.count;
  split_levels(t, all, measures);
}

static void measure_tiles(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const texture_job *job = data;
  int64_t tiles = job->down.count * job->across.count;
  for (int64_t index = begin; index < end; index++) {
    tile t;
    double measures[LAM_TILE_MEASURES];
    read_tile(job, index, &t);
    measure_tile(job, &t, measures);
    for (int i = 0; i < LAM_TILE_MEASURES; i++) job->out[i * tiles + index] = measures[i];
  }
}

int64_t lam_texture_tiles(const lam_texture *texture) {
  texture_job job = plan(texture);
  return job.down.count * job.across.count;
}

void lam_texture_measure(lam_context *ctx, const lam_texture *texture, double *out) {
  texture_job job = plan(texture);
  job.out = out;
  lam_parallel_for(ctx, lam_texture_tiles(texture), TILE_GRAIN, measure_tiles, &job);
}
