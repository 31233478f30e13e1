#include "heat/light.h"

#include "base/parallel.h"

typedef struct {
  const lam_plate *plate;
  double *out;
} lighting;

static void light_rows(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const lam_plate *plate = ((lighting *)job)->plate;
  lam_point pixel = lam_plate_pixel(plate);
  int32_t columns = plate->columns;
  for (int64_t row = begin; row < end; row++) {
    double *out = ((lighting *)job)->out + row * columns;
    for (int32_t j = 0; j < columns; j++) out[j] = plate->flux ? plate->flux[row * columns + j] : 0;
    for (int32_t s = 0; s < plate->point_count; s++) {
      lam_point_source source = plate->points[s];
      double left = (pixel.x - plate->width) / 2 - source.x;
      double dy = ((double)row + 0.5) * pixel.y - plate->height / 2 - source.y;
      for (int32_t j = 0; j < columns; j++)
        out[j] += lam_irradiance(source, left + j * pixel.x, dy);
    }
  }
}

void lam_light_on_face(lam_context *ctx, const lam_plate *plate, double *out) {
  lam_parallel_for(ctx, plate->rows, 32, light_rows, &(lighting){plate, out});
}
