/* A group of tiles is transformed to 36 points; each point is then one product of matrices, of
 * tiles x inputs by inputs x outputs; and the products are transformed back. */
#include "nn/winograd.h"

#include "linalg/gemm.h"
#include "nn/winograd_transform.h"

enum { TAPS = 3, SIDE = LAM_WINOGRAD_SIDE, PATCH = 6, POINTS = LAM_WINOGRAD_POINTS };

/* A square of pixels, taps or points. Items outside the bounds read as zero and are not written. */
typedef struct {
  int64_t start, down, right; /* item (i, j) is at start + i down + j right */
  int64_t top, bottom, left, end;
} square;

LAM_INLINE square whole(int side, int64_t start, int64_t stride) {
  return (square){start, side * stride, stride, 0, side, 0, side};
}

LAM_INLINE bool holds(square s, int i, int j) {
  return i >= s.top && i < s.bottom && j >= s.left && j < s.end;
}

LAM_INLINE bool is_whole(square s, int side) {
  return holds(s, 0, 0) && holds(s, side - 1, side - 1);
}

/* The same square, with bounds that the compiler can see through. */
LAM_INLINE square unbounded(square s) {
  return (square){s.start, s.down, s.right, 0, PATCH, 0, PATCH};
}

typedef struct {
  lam_transform *apply;
  int from, to; /* the sides */
} transform;

/* Along both axes. The last vector of channels steps back to end with them. */
LAM_INLINE void transform_square(transform t, int64_t channels, const float *from, square in,
                                 const float *bias, float *to, square out) {
  for (int64_t next = 0; next < channels; next += LAM_F32_LANES) {
    int64_t channel = lam_min(next, channels - LAM_F32_LANES);
    lam_vf32 half[PATCH][PATCH];
    lam_vf32 line[PATCH];
    _Pragma("GCC unroll 1") for (int i = 0; i < t.from; i++) {
      int64_t at = in.start + channel + i * in.down;
      LAM_UNROLL
      for (int j = 0; j < t.from; j++)
        line[j] = holds(in, i, j) ? lam_load(from + (at + j * in.right)) : lam_splat(0);
      t.apply(line, half[i]);
    }
    _Pragma("GCC unroll 1") for (int j = 0; j < t.to; j++) {
      int64_t at = out.start + channel + j * out.right;
      lam_vf32 result[PATCH];
      LAM_UNROLL
      for (int i = 0; i < t.from; i++) line[i] = half[i][j];
      t.apply(line, result);
      LAM_UNROLL
      for (int i = 0; i < t.to; i++) {
        if (bias) result[i] += lam_load(bias + channel);
        if (holds(out, i, j)) lam_store(to + (at + i * out.down), result[i]);
      }
    }
  }
}

/* Tiles are counted along the rows of the image. */
typedef struct {
  int64_t first, count;
} group;

static int64_t tile_count(const lam_convolution *conv) {
  return lam_ceil_div(conv->rows, SIDE) * lam_ceil_div(conv->cols, SIDE);
}

static group group_at(const lam_convolution *conv, int64_t first) {
  return (group){first, lam_min(LAM_WINOGRAD_TILES, tile_count(conv) - first)};
}

/* The pixels of a tile, with a margin round them. */
LAM_INLINE square pixels_of(const lam_convolution *conv, int64_t tile, int margin,
                            int64_t channels) {
  int64_t across = lam_ceil_div(conv->cols, SIDE);
  int64_t row = tile / across * SIDE - margin;
  int64_t col = tile % across * SIDE - margin;
  return (square){.start = (row * conv->cols + col) * channels,
                  .down = conv->cols * channels,
                  .right = channels,
                  .top = -conv->above - row,
                  .bottom = conv->rows + (margin ? conv->below : 0) - row,
                  .left = -col,
                  .end = conv->cols - col};
}

LAM_INLINE void gather(transform t, const lam_convolution *conv, group g, const float *image,
                       int64_t channels, float *points) {
  for (int64_t i = 0; i < g.count; i++) {
    square in = pixels_of(conv, g.first + i, (t.from - SIDE) / 2, channels);
    square out = whole(PATCH, i * channels, lam_winograd_plane(channels));
    if (is_whole(in, t.from))
      transform_square(t, channels, image, unbounded(in), NULL, points, out);
    else transform_square(t, channels, image, in, NULL, points, out);
  }
}

static void gather_input(const lam_convolution *conv, group g, float *points) {
  gather((transform){lam_points_of_input, PATCH, PATCH}, conv, g, conv->input, conv->inputs,
         points);
}

static void scatter(const lam_convolution *conv, group g, const float *points, const float *bias,
                    float *output) {
  transform t = {lam_output_of_points, PATCH, SIDE};
  int64_t channels = conv->outputs;
  for (int64_t i = 0; i < g.count; i++) {
    square in = whole(PATCH, i * channels, lam_winograd_plane(channels));
    square out = pixels_of(conv, g.first + i, 0, channels);
    if (is_whole(out, SIDE))
      transform_square(t, channels, points, in, bias, output, unbounded(out));
    else transform_square(t, channels, points, in, bias, output, out);
  }
}

/* The scratch memory. */
typedef struct {
  float *input, *output, *filter_gradient;
} points;

static points points_of(const lam_convolution *conv) {
  float *output = conv->scratch + POINTS * lam_winograd_plane(conv->inputs);
  return (points){conv->scratch, output, output + POINTS * lam_winograd_plane(conv->outputs)};
}

static void multiply(const lam_convolution *conv, group g, points p, const float *filter) {
  for (int point = 0; point < POINTS; point++) LAM_KERNEL(lam_gemm)
  (&(lam_product){.rows = g.count,
                  .columns = conv->outputs,
                  .depth = conv->inputs,
                  .a = p.input + point * lam_winograd_plane(conv->inputs),
                  .a_row = conv->inputs,
                  .a_depth = 1,
                  .b = filter + point * lam_winograd_matrix(conv),
                  .b_row = conv->outputs,
                  .c = p.output + point * lam_winograd_plane(conv->outputs),
                  .c_row = conv->outputs});
}

/* Sums output^T input over the tiles. */
static void correlate(const lam_convolution *conv, group g, points p) {
  for (int point = 0; point < POINTS; point++) LAM_KERNEL(lam_gemm)
  (&(lam_product){.rows = conv->outputs,
                  .columns = conv->inputs,
                  .depth = g.count,
                  .a = p.output + point * lam_winograd_plane(conv->outputs),
                  .a_row = 1,
                  .a_depth = conv->outputs,
                  .b = p.input + point * lam_winograd_plane(conv->inputs),
                  .b_row = conv->inputs,
                  .c = p.filter_gradient + point * lam_winograd_matrix(conv),
                  .c_row = conv->inputs,
                  .accumulate = g.first > 0});
}

/* The taps of a filter that is turned by half a circle. */
LAM_INLINE square turned_taps(int64_t stride) {
  return whole(TAPS, (TAPS * TAPS - 1) * stride, -stride);
}

void LAM_KERNEL(lam_winograd_pack)(const lam_convolution *conv, const float *weights, bool adjoint,
                                   float *filter) {
  int64_t pairs = conv->inputs * conv->outputs;
  for (int tap = 0; adjoint && tap < TAPS * TAPS; tap++)
    for (int64_t k = 0; k < conv->inputs; k++)
      for (int64_t j = 0; j < conv->outputs; j++)
        conv->scratch[tap * pairs + k * conv->outputs + j] =
            weights[tap * pairs + j * conv->inputs + k];
  transform_square((transform){lam_points_of_filter, TAPS, PATCH}, pairs,
                   adjoint ? conv->scratch : weights,
                   adjoint ? turned_taps(pairs) : whole(TAPS, 0, pairs), NULL, filter,
                   whole(PATCH, 0, lam_winograd_matrix(conv)));
}

void LAM_KERNEL(lam_winograd_apply)(const lam_convolution *conv, const float *filter,
                                    const float *bias, float *output) {
  uint64_t denormals = lam_denormals_flush();
  points p = points_of(conv);
  for (group g = group_at(conv, 0); g.count > 0; g = group_at(conv, g.first + g.count)) {
    gather_input(conv, g, p.input);
    multiply(conv, g, p, filter);
    scatter(conv, g, p.output, bias, output);
  }
  lam_denormals_restore(denormals);
}

/* dy . conv(x) = x . adjoint(dy), so dW is the gradient of the adjoint's filter with x in the place
 * of its output's gradient. Both results then share one transform of dy. */
void LAM_KERNEL(lam_winograd_backward)(const lam_convolution *adjoint, const float *filter,
                                       const float *x, float *dx, float *dw) {
  uint64_t denormals = lam_denormals_flush();
  points p = points_of(adjoint);
  for (group g = group_at(adjoint, 0); g.count > 0; g = group_at(adjoint, g.first + g.count)) {
    gather_input(adjoint, g, p.input);
    gather((transform){lam_points_of_output, SIDE, PATCH}, adjoint, g, x, adjoint->outputs,
           p.output);
    correlate(adjoint, g, p);
    if (!dx) continue;
    multiply(adjoint, g, p, filter);
    scatter(adjoint, g, p.output, NULL, dx);
  }
  int64_t pairs = adjoint->inputs * adjoint->outputs;
  transform_square((transform){lam_filter_of_points, PATCH, TAPS}, pairs, p.filter_gradient,
                   whole(PATCH, 0, lam_winograd_matrix(adjoint)), NULL, dw, turned_taps(pairs));
  lam_denormals_restore(denormals);
}
