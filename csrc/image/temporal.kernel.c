#include "image/temporal.h"

#include "base/simd_math.h"

enum {
  LANES = LAM_F32_LANES,
  WIDTH = LAM_STRIP_WIDTH,
  PAIR = 2 * LANES,
  DEPTH = 5, /* frames that are streamed together; a pair of vectors of each fills the registers */
  ROWS = 2,  /* outputs that are summed together, so that no product waits for the last */
  LINE = 16, /* values in a line of the cache */
};

/* Of the `left` pixels from `at`. It is NaN where the value is missing, since 0 x is. */
LAM_INLINE lam_vf32 rise(const lam_temporal *map, int64_t frame, int64_t at, int64_t left,
                         bool logarithm) {
  lam_vf32 x = lam_load_some(lam_frame(&map->frames, frame) + at, left) -
               lam_load_some(map->baseline + at, left);
  if (!logarithm) return x;
  return lam_log(lam_select(x > map->floor, x, lam_splat(map->floor))) + x * 0.0F;
}

/* The processor does not foresee the jump from one frame to the next, so it is told. */
LAM_INLINE void foresee(const lam_temporal *map, int64_t frame, int64_t at) {
  __builtin_prefetch(lam_frame(&map->frames, lam_min(frame + DEPTH, map->frames.count - 1)) + at, 0,
                     2);
}

/* Adds the weighted values to the sums of `rows` outputs. */
LAM_INLINE void add_products(const lam_temporal *map, int64_t frame, int depth, int64_t output,
                             int rows, lam_vf32 x[DEPTH][2], float *restrict sums) {
  const float *weights = map->weights + output * map->frames.count + frame;
  lam_vf32 low[ROWS];
  lam_vf32 high[ROWS];
  sums += output * LAM_RUN_PITCH;
  LAM_UNROLL
  for (int64_t row = 0; row < rows; row++) {
    low[row] = lam_load(sums + row * LAM_RUN_PITCH);
    high[row] = lam_load(sums + row * LAM_RUN_PITCH + LANES);
  }
  LAM_UNROLL
  for (int k = 0; k < depth; k++) {
    LAM_UNROLL
    for (int64_t row = 0; row < rows; row++) {
      low[row] += weights[row * map->frames.count + k] * x[k][0];
      high[row] += weights[row * map->frames.count + k] * x[k][1];
    }
  }
  LAM_UNROLL
  for (int64_t row = 0; row < rows; row++) {
    lam_store(sums + row * LAM_RUN_PITCH, low[row]);
    lam_store(sums + row * LAM_RUN_PITCH + LANES, high[row]);
  }
}

/* Adds `depth` frames to the sums of a pair of vectors. */
LAM_INLINE void add_pair(const lam_temporal *map, int64_t frame, int depth, int64_t at,
                         int64_t left, bool logarithm, float *restrict sums) {
  lam_vf32 x[DEPTH][2];
  LAM_UNROLL
  for (int k = 0; k < depth; k++) {
    for (int line = 0; line < left; line += LINE) foresee(map, frame + k, at + line);
    x[k][0] = rise(map, frame + k, at, left, logarithm);
    x[k][1] = rise(map, frame + k, at + lam_min(LANES, left), left - LANES, logarithm);
  }
  int64_t output = 0;
  for (; output + ROWS <= map->outputs; output += ROWS)
    add_products(map, frame, depth, output, ROWS, x, sums);
  for (; output < map->outputs; output++) add_products(map, frame, depth, output, 1, x, sums);
}

LAM_INLINE void add_frames(const lam_temporal *map, int64_t frame, int depth, int64_t first,
                           int64_t width, bool logarithm, float *sums) {
  int64_t i = 0;
  for (; i + PAIR <= width; i += PAIR)
    add_pair(map, frame, depth, first + i, PAIR, logarithm, sums + i);
  for (int k = 0; k < depth && i < width; k++)
    add_pair(map, frame + k, 1, first + i, width - i, logarithm, sums + i);
}

void LAM_KERNEL(lam_temporal_sums)(const lam_temporal *shared, int64_t first, int64_t width,
                                   float *sums, float *out) {
  const lam_temporal map = *shared; /* a copy, which no store can be feared to change */
  bool logarithm = map.form == LAM_CURVE_LOGARITHM;
  memset(sums, 0, (size_t)map.outputs * LAM_RUN_PITCH * sizeof *sums);
  int64_t frame = 0;
  for (; frame + DEPTH <= map.frames.count; frame += DEPTH)
    if (logarithm) add_frames(&map, frame, DEPTH, first, width, true, sums);
    else add_frames(&map, frame, DEPTH, first, width, false, sums);
  for (; frame < map.frames.count; frame++)
    add_frames(&map, frame, 1, first, width, logarithm, sums);
  for (int64_t output = 0; output < map.outputs; output++)
    for (int64_t i = 0; i < width; i += LANES)
      lam_store_some(out + output * lam_frame_size(&map.frames) + first + i,
                     lam_load(sums + output * LAM_RUN_PITCH + i), width - i);
}

LAM_INLINE void load_strip(const lam_temporal *map, int64_t first, int64_t width,
                           float *restrict strip) {
  for (int64_t frame = 0; frame < map->frames.count; frame++) {
    LAM_UNROLL
    for (int64_t i = 0; i < WIDTH; i += LANES) {
      if (i % LINE == 0 && i < width) foresee(map, frame, first + i);
      lam_vf32 x = i < width ? rise(map, frame, first + i, width - i, false) : lam_splat(0);
      lam_store(strip + frame * WIDTH + i, x);
    }
  }
}

/* The curves are already relative to a value of their own, so their squares do not cancel. */
LAM_INLINE void standardise(float *strip, int64_t count) {
  enum { VECTORS = 4 };
  lam_vf32 mean[VECTORS] = {0};
  lam_vf32 scale[VECTORS] = {0};
  for (int64_t frame = 0; frame < count; frame++) {
    LAM_UNROLL
    for (int64_t v = 0; v < VECTORS; v++) {
      lam_vf32 x = lam_load(strip + frame * WIDTH + v * LANES);
      mean[v] += x;
      scale[v] += x * x;
    }
  }
  for (int v = 0; v < VECTORS; v++) {
    mean[v] /= (float)count;
    lam_vf32 variance = scale[v] / (float)count - mean[v] * mean[v];
    scale[v] = lam_select(variance > 0, 1 / lam_sqrt(variance), lam_splat(0));
  }
  for (int64_t frame = 0; frame < count; frame++) {
    LAM_UNROLL
    for (int64_t v = 0; v < VECTORS; v++) {
      float *at = strip + frame * WIDTH + v * LANES;
      lam_store(at, (lam_load(at) - mean[v]) * scale[v]);
    }
  }
}

void LAM_KERNEL(lam_temporal_strip)(const lam_temporal *map, int64_t first, int64_t width,
                                    float *strip) {
  if (width == WIDTH) load_strip(map, first, WIDTH, strip);
  else load_strip(map, first, width, strip);
  for (int64_t i = 0; i < width; i += 4 * (int64_t)LANES) standardise(strip + i, map->frames.count);
}

/* Measured from the nearest axis or diagonal, the angle is within reach of a short series. */
LAM_INLINE lam_vf32 angle(lam_vf32 x, lam_vf32 y) {
  const float pi = 3.14159265F;
  const float tan_eighth = 0.41421356F;
  lam_vf32 a = lam_select(x < 0, -x, x);
  lam_vf32 b = lam_select(y < 0, -y, y);
  lam_vi32 flat = b <= tan_eighth * a;
  lam_vi32 steep = a < tan_eighth * b;
  lam_vf32 rise = lam_select(flat, b, lam_select(steep, -a, b - a));
  lam_vf32 t = lam_select(rise == 0, rise, rise / lam_select(flat, a, lam_select(steep, b, b + a)));
  lam_vf32 series = lam_splat(0);
  LAM_UNROLL
  for (int power = 15; power >= 1; power -= 2) series = 1.0F / (float)power - t * t * series;
  lam_vf32 from =
      lam_select(flat, lam_splat(0), lam_select(steep, lam_splat(pi / 2), lam_splat(pi / 4)));
  lam_vf32 upper = lam_select(x < 0, pi - (from + t * series), from + t * series);
  return lam_select(y < 0, -upper, upper);
}

void LAM_KERNEL(lam_polar)(float *real, float *imaginary, int64_t count) {
  for (int64_t i = 0; i < count; i += LANES) {
    lam_vf32 x = lam_load_some(real + i, count - i);
    lam_vf32 y = lam_load_some(imaginary + i, count - i);
    lam_store_some(real + i, lam_sqrt(x * x + y * y), count - i);
    lam_store_some(imaginary + i, angle(x, y), count - i);
  }
}
