#include "dic/speckle.h"

#include <math.h>

#include "base/parallel.h"
#include "base/random.h"

/* The plane is cut into square cells, each with one page of random words for its discs. So a band
 * of rows finds the discs that touch it without knowing of any others. */
enum { DISC_WORDS = 4, CELL_DISCS = LAM_RANDOM_PAGE / DISC_WORDS, BAND_ROWS = 128 };

static const float PAINT = 30, GROUND = 225;
static const double SPREAD = 0.3; /* radii lie evenly within this share of their mean */

typedef struct {
  const lam_context *ctx;
  const lam_speckle *speckle;
  double cell; /* its side in pixels: always more than a disc's reach */
  float *out;
} paint_job;

typedef struct {
  int64_t begin, end;
} span;

/* The pixels of `within` that are less than `reach` from `centre`. */
static span around(double centre, double reach, span within) {
  return (span){lam_max(within.begin, (int64_t)(centre - reach + 1)),
                lam_min(within.end, (int64_t)(centre + reach + 1))};
}

/* The rim is a ramp one pixel wide, which is the share of each pixel that the disc leaves bare. */
static void paint_disc(const paint_job *job, span band, double x, double y, double radius) {
  int64_t width = job->speckle->columns;
  span rows = around(y, radius + 0.5, band), columns = around(x, radius + 0.5, (span){0, width});
  float left = (float)((double)columns.begin - x), inner = (float)radius - 0.5F;
  int count = (int)(columns.end - columns.begin);
  for (int64_t row = rows.begin; row < rows.end; row++) {
    float dy = (float)((double)row - y);
    for (int i = 0; i < count; i++) {
      float dx = left + (float)i, *pixel = job->out + row * width + columns.begin + i;
      float grey = PAINT + (GROUND - PAINT) * (sqrtf(dx * dx + dy * dy) - inner);
      grey = grey > PAINT ? grey : PAINT;
      *pixel = grey < *pixel ? grey : *pixel;
    }
  }
}

/* Cell (1, 1) starts at the picture's corner. */
static void paint_cell(const paint_job *job, span band, int64_t row, int64_t column) {
  uint32_t words[CELL_DISCS][DISC_WORDS];
  lam_stream stream = {job->speckle->seed, (uint32_t)row, lam_random_purpose("speckle")};
  lam_random_bits(job->ctx, stream, (uint64_t)column * LAM_RANDOM_PAGE, LAM_RANDOM_PAGE, *words);
  for (int i = 0; i < CELL_DISCS; i++) {
    double x = job->cell * ((double)column - 1 + words[i][0] * 0x1p-32);
    double y = job->cell * ((double)row - 1 + words[i][1] * 0x1p-32);
    double diameter = job->speckle->size * (1 + SPREAD * (words[i][2] * 0x1p-31 - 1));
    paint_disc(job, band, x, y, diameter / 2);
  }
}

static void paint_band(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const paint_job *job = data;
  int64_t width = job->speckle->columns;
  for (int64_t i = begin * width; i < end * width; i++) job->out[i] = GROUND;
  double reach = job->speckle->size + 0.5;
  int64_t top = (int64_t)(((double)begin - reach) / job->cell + 1);
  int64_t bottom = (int64_t)(((double)end + reach) / job->cell + 1);
  int64_t right = (int64_t)(((double)width + reach) / job->cell + 1);
  for (int64_t row = top; row <= bottom; row++)
    for (int64_t column = 0; column <= right; column++)
      paint_cell(job, (span){begin, end}, row, column);
}

lam_status lam_speckle_paint(lam_context *ctx, const lam_speckle *speckle, float *out) {
  if (!(speckle->size >= 1 && speckle->size <= 1000))
    return lam_fail(ctx, LAM_EINVAL, "the speckle size must be from 1 to 1000 pixels, got %g",
                    speckle->size);
  if (!(speckle->coverage >= 0.01 && speckle->coverage <= 0.99))
    return lam_fail(ctx, LAM_EINVAL, "coverage must be from 0.01 to 0.99, got %g",
                    speckle->coverage);
  /* Discs of mean area a, n to the pixel, leave the share exp(-n a) bare. */
  double area = M_PI / 4 * speckle->size * speckle->size * (1 + SPREAD * SPREAD / 3);
  double density = -log1p(-speckle->coverage) / area;
  paint_job job = {.ctx = ctx, .speckle = speckle, .cell = sqrt(CELL_DISCS / density)};
  job.out = out;
  lam_parallel_for(ctx, speckle->rows, BAND_ROWS, paint_band, &job);
  return LAM_OK;
}
