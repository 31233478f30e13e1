#include "dic/spline.h"

#include <string.h>

#include "base/memory.h"
#include "image/gaussian.h"

enum { MARGIN = LAM_PICTURE_MARGIN, PREFILTER_RADIUS = 18 };

static lam_status allocate(lam_context *ctx, const lam_array *image, lam_photo *picture) {
  *picture = (lam_photo){0};
  if (image->rank != 2 || lam_min(image->shape[0], image->shape[1]) < 1 ||
      lam_max(image->shape[0], image->shape[1]) > LAM_MAX_PICTURE_SIDE)
    return lam_fail(ctx, LAM_EINVAL, "a picture is [row, col], with 1 to %d of each; got %s",
                    LAM_MAX_PICTURE_SIDE, lam_array_shape_text(image).text);
  picture->rows = (int32_t)image->shape[0];
  picture->columns = (int32_t)image->shape[1];
  /* An odd number of cache lines, so that a subset's rows spread over the cache's sets. */
  picture->pitch = lam_round_up(picture->columns + 2 * MARGIN, 32) + 16;
  picture->storage = lam_alloc(ctx, (picture->rows + 2 * MARGIN) * picture->pitch, sizeof(float));
  if (!picture->storage) return LAM_ENOMEM;
  picture->origin = picture->storage + MARGIN * picture->pitch + MARGIN;
  return LAM_OK;
}

static lam_status check_finite(lam_context *ctx, const float *pixels, int64_t pitch,
                               const lam_photo *size) {
  for (int32_t y = 0; y < size->rows; y++) {
    int missing = 0;
    for (int32_t x = 0; x < size->columns; x++) missing |= !(fabsf(pixels[y * pitch + x]) < 1e9F);
    if (missing)
      return lam_fail(ctx, LAM_EINVAL, "row %d of a picture holds NaN, or a value past 1e9", y + 1);
  }
  return LAM_OK;
}

static void fill(lam_context *ctx, const lam_array *image, const lam_photo *picture) {
  lam_array inside = lam_array_over(picture->origin, LAM_F32, 2, image->shape);
  inside.stride[0] = picture->pitch;
  lam_array_copy(ctx, image, &inside);
  int32_t columns = picture->columns;
  for (int32_t y = 0; y < picture->rows; y++) {
    float *row = picture->origin + y * picture->pitch;
    for (int32_t k = 0; k < MARGIN; k++) {
      row[-1 - k] = row[lam_reflect(-1 - k, columns)];
      row[columns + k] = row[lam_reflect(columns + k, columns)];
    }
  }
  float *left = picture->origin - MARGIN;
  for (int32_t k = 0; k < 2 * MARGIN; k++) {
    int64_t y = k < MARGIN ? -1 - k : picture->rows + k - MARGIN;
    memcpy(left + y * picture->pitch, left + lam_reflect(y, picture->rows) * picture->pitch,
           (size_t)(columns + 2 * MARGIN) * sizeof *left);
  }
}

lam_status lam_photo_init(lam_context *ctx, const lam_array *image, lam_photo *picture) {
  LAM_TRY(allocate(ctx, image, picture));
  fill(ctx, image, picture);
  return check_finite(ctx, picture->origin, picture->pitch, picture);
}

/* The inverse of the spline's own filter [1 26 66 26 1] / 120 has two poles z, and is
 * sum of c z^|k| with c = 120 z / ((z^2 - 1) (z + 1/z - z' - 1/z')). Its tail is below 1e-6. */
static void find_prefilter(float weights[PREFILTER_RADIUS + 1]) {
  for (int k = 0; k <= PREFILTER_RADIUS; k++) {
    double sum = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
      double twice_cosine = -13 + sign * sqrt(105); /* z + 1/z */
      double z = (twice_cosine + sqrt(twice_cosine * twice_cosine - 4)) / 2;
      sum += 120 * z / ((z * z - 1) * 2 * sign * sqrt(105)) * pow(z, k);
    }
    weights[k] = (float)sum;
  }
}

lam_status lam_spline_init(lam_context *ctx, const lam_array *image, lam_spline *spline) {
  LAM_TRY(allocate(ctx, image, spline));
  lam_array pixels = lam_array_over(spline->storage, LAM_F32, 2, image->shape);
  lam_array_copy(ctx, image, &pixels);
  LAM_TRY(check_finite(ctx, pixels.data, spline->columns, spline));
  lam_array filtered = pixels;
  filtered.data = lam_alloc(ctx, lam_array_count(&pixels), sizeof(float));
  if (!filtered.data) return LAM_ENOMEM;
  float weights[PREFILTER_RADIUS + 1];
  find_prefilter(weights);
  lam_frames frame = {pixels.data, 1, spline->rows, spline->columns};
  lam_status status = lam_image_filter(ctx, &frame, weights, PREFILTER_RADIUS, filtered.data);
  if (status == LAM_OK) fill(ctx, &filtered, spline);
  lam_free(filtered.data);
  return status;
}

void lam_photo_release(lam_photo *picture) {
  lam_free(picture->storage);
  *picture = (lam_photo){0};
}

/* Shifted by the margin, so that truncation rounds down. NaN goes to the first pixel. */
static double in_margin(double position, int32_t size) {
  double shifted = position + MARGIN;
  return shifted > size + 2 * MARGIN - 4 ? size + 2 * MARGIN - 4 : shifted > 2 ? shifted : 2;
}

double lam_spline_at(const lam_spline *spline, double x, double y) {
  x = in_margin(x, spline->columns);
  y = in_margin(y, spline->rows);
  const float along_x[] = LAM_SPLINE_WEIGHTS((float)(x - (int)x));
  const float along_y[] = LAM_SPLINE_WEIGHTS((float)(y - (int)y));
  const float *corner = spline->storage + ((int)y - 2) * spline->pitch + (int)x - 2;
  float columns[6] = {0};
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 6; j++) columns[j] += along_y[i] * corner[i * spline->pitch + j];
  double sum = 0;
  for (int j = 0; j < 6; j++) sum += along_x[j] * columns[j];
  return sum;
}
