#include "draw/stipple.h"

#include "base/memory.h"

lam_status lam_stipple_start(lam_canvas *canvas, const lam_box *box, lam_stipple *out) {
  out->canvas = canvas;
  return lam_picture_new(canvas, box, &out->picture);
}

/* Adds `weight` times the count of the pixel `down` and `across` away to every pixel's depth. */
static void add_shifted(const lam_picture *counts, int64_t down, int64_t across, float weight,
                        float depth[]) {
  int64_t columns = counts->columns;
  int64_t shift = down * columns + across;
  for (int64_t row = lam_max(-down, 0); row < counts->rows - lam_max(down, 0); row++) {
    int64_t end = (row + 1) * columns - lam_max(across, 0);
    for (int64_t i = row * columns + lam_max(-across, 0); i < end; i++)
      depth[i] += weight * (float)counts->pixels[i + shift];
  }
}

/* n layers of opacity a let (1 - a)^n through, so their optical depths -log(1 - a) add up. */
static void add_depths(const lam_picture *counts, double radius, double opacity, float depth[]) {
  int64_t reach = (int64_t)ceil(radius);
  for (int64_t down = -reach; down <= reach; down++)
    for (int64_t across = -reach; across <= reach; across++) {
      double cover = fmin(radius + 0.5 - hypot((double)down, (double)across), 0.999);
      if (cover > 0) add_shifted(counts, down, across, (float)-log1p(-cover * opacity), depth);
    }
}

lam_status lam_stipple_finish(lam_stipple *stipple, const lam_pen *pen) {
  const lam_picture *picture = &stipple->picture;
  int64_t count = picture->rows * picture->columns;
  float *depth = lam_calloc(stipple->canvas->ctx, count, sizeof *depth);
  lam_status status = depth ? LAM_OK : LAM_ENOMEM;
  if (depth) {
    add_depths(picture, pen->width / 2 * stipple->canvas->resolution, pen->opacity, depth);
    for (int64_t i = 0; i < count; i++)
      picture->pixels[i] = depth[i] > 0 ? lam_premultiplied(pen->colour, 1 - expf(-depth[i])) : 0;
    lam_canvas_picture(stipple->canvas, picture);
  }
  lam_free(depth);
  lam_free(picture->pixels);
  return status;
}
