/* Pictures with a mirrored margin, and their interpolation by quintic B-splines.
 * Pixel (x, y) counts from 0, with y down. */
#ifndef LAM_SPLINE_H
#define LAM_SPLINE_H

#include "base/array.h"

/* Room for a vector that overhangs the picture, and for the spline's taps beyond that. */
enum { LAM_PICTURE_MARGIN = 32, LAM_MAX_PICTURE_SIDE = 1 << 15 };

typedef struct {
  int32_t rows, columns;
  int64_t pitch;
  float *origin; /* pixel (x, y) is origin[y * pitch + x] */
  float *storage;
} lam_photo;

/* The coefficients of the spline that passes through a picture's pixels. */
typedef lam_photo lam_spline;

/* Both copy a [row, column] array of any type, which must be finite. Release with
 * lam_photo_release, after a failure too. */
lam_status lam_photo_init(lam_context *ctx, const lam_array *image, lam_photo *picture);
lam_status lam_spline_init(lam_context *ctx, const lam_array *image, lam_spline *spline);

void lam_photo_release(lam_photo *picture);

/* A position far outside the picture is moved to its margin. */
double lam_spline_at(const lam_spline *spline, double x, double y);

/* The weights of pixels -2 to 3 for a position t in [0, 1], for numbers or vectors. */
#define LAM_SPLINE_WEIGHTS(t)                                                                      \
  {                                                                                                \
    LAM_SPLINE_TAIL(1 - (t)), LAM_SPLINE_FLANK(t), LAM_SPLINE_PEAK(t), LAM_SPLINE_PEAK(1 - (t)),   \
        LAM_SPLINE_FLANK(1 - (t)), LAM_SPLINE_TAIL(t)                                              \
  }
#define LAM_SPLINE_TAIL(t) (((t) * (t)) * ((t) * (t)) * ((t) * (1.0F / 120)))
#define LAM_SPLINE_FLANK(t)                                                                        \
  (((((t) * (1.0F / 24) - 1.0F / 6) * (t) + 1.0F / 6) * (t) + 1.0F / 6) * ((t) * (t)) +            \
   (13.0F / 60 - (t) * (5.0F / 12)))
#define LAM_SPLINE_PEAK(t)                                                                         \
  (((0.25F - (t) * (1.0F / 12)) * ((t) * (t)) - 0.5F) * ((t) * (t)) + 0.55F)

#endif
