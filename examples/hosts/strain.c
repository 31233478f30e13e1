/* A C host: it lends lamina two photographs, and reads the strain map back without a copy.
 *
 *   cc strain.c $(pkg-config --cflags --libs lamina) -lm */
#include <lamina.h>
#include <math.h>
#include <stdio.h>

enum { SIDE = 200 };

static uint8_t before[SIDE][SIDE], after[SIDE][SIDE];

/* Stands in for a camera: a blotchy pattern, stretched along y. */
static void photograph(uint8_t picture[SIDE][SIDE], double strain) {
  for (int row = 0; row < SIDE; row++)
    for (int column = 0; column < SIDE; column++) {
      double y = row / (1 + strain);
      double level = 128;
      for (int wave = 1; wave <= 40; wave++)
        level += 7 * sin((0.2 + 0.015 * wave) * (column * cos(2.4 * wave) + y * sin(2.4 * wave)) +
                         wave * wave);
      picture[row][column] = (uint8_t)fmin(fmax(round(level), 0), 255);
    }
}

static lamina_status measure(lamina *engine, lamina_array *strain) {
  lamina_array picture = {.data = before, .type = LAMINA_U8, .rank = 2, .shape = {SIDE, SIDE}};
  lamina_status status = lamina_lend(engine, "before", &picture, NULL);
  picture.data = after;
  if (!status) status = lamina_lend(engine, "after", &picture, NULL);
  if (!status)
    status =
        lamina_run(engine, "eyy = lamina.dic.correlate(before, after).eyy:astype 'f64'", "dic");
  return status ? status : lamina_borrow(engine, "eyy", strain);
}

int main(void) {
  photograph(before, 0);
  photograph(after, 0.01);
  lamina *engine = lamina_new(NULL);
  if (!engine) return 1;
  lamina_array strain;
  lamina_status status = measure(engine, &strain);
  if (status) {
    fprintf(stderr, "%s\n", lamina_error(engine));
  } else {
    int64_t middle =
        strain.shape[0] / 2 * strain.stride[0] + strain.shape[1] / 2 * strain.stride[1];
    printf("strain in the middle: %.3f\n", ((const double *)strain.data)[middle]);
  }
  lamina_close(engine);
  return status ? 1 : 0;
}
