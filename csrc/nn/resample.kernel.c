#include "nn/resample.h"

#include "base/simd.h"

enum { CORNERS = 4 };

/* Some channels of one pixel of the coarse image, and of the four under it in the fine one. At an
 * odd edge, corners coincide. */
typedef struct {
  int64_t coarse, fine[CORNERS], count;
} block;

/* NaN wins, so that the check of the network's output sees it. */
LAM_INLINE void pool(const lam_pass *pass, block b) {
  lam_vf32 largest = lam_load_some(pass->input + b.fine[0], b.count);
  for (int i = 1; i < CORNERS; i++) {
    lam_vf32 x = lam_load_some(pass->input + b.fine[i], b.count);
    largest = lam_select((x > largest) | (x != x), x, largest); // NOLINT(misc-redundant-expression)
  }
  lam_store_some(pass->output + b.coarse, largest, b.count);
}

/* The first of equal corners takes the gradient. It is stored last, in case they coincide. */
LAM_INLINE void pool_backward(const lam_pass *pass, block b) {
  lam_vf32 largest = lam_load_some(pass->output + b.coarse, b.count);
  lam_vf32 left = lam_load_some(pass->output_gradient + b.coarse, b.count);
  lam_vf32 shares[CORNERS];
  for (int i = 0; i < CORNERS; i++) {
    lam_vi32 wins = lam_load_some(pass->input + b.fine[i], b.count) == largest;
    shares[i] = lam_select(wins, left, lam_splat(0));
    left = lam_select(wins, lam_splat(0), left);
  }
  for (int i = CORNERS - 1; i >= 0; i--)
    lam_store_some(pass->input_gradient + b.fine[i], shares[i], b.count);
}

LAM_INLINE void upsample(const lam_pass *pass, block b) {
  lam_vf32 x = lam_load_some(pass->input + b.coarse, b.count);
  for (int i = 0; i < CORNERS; i++) lam_store_some(pass->output + b.fine[i], x, b.count);
}

LAM_INLINE void upsample_backward(const lam_pass *pass, block b) {
  lam_vf32 sum = {0};
  for (int i = 0; i < CORNERS; i++)
    sum += lam_load_some(pass->output_gradient + b.fine[i], b.count);
  lam_store_some(pass->input_gradient + b.coarse, sum, b.count);
}

typedef void block_function(const lam_pass *pass, block b);

/* The last vector of a pixel steps back to end with it. */
LAM_INLINE void each_vector(block_function *visit, const lam_pass *pass, block b) {
  if (b.count < LAM_F32_LANES) {
    visit(pass, b);
    return;
  }
  for (int64_t next = 0; next < b.count; next += LAM_F32_LANES) {
    int64_t j = lam_min(next, b.count - LAM_F32_LANES);
    visit(pass, (block){b.coarse + j,
                        {b.fine[0] + j, b.fine[1] + j, b.fine[2] + j, b.fine[3] + j},
                        LAM_F32_LANES});
  }
}

LAM_INLINE void each_block(block_function *visit, lam_pass pass, lam_shape fine) {
  int64_t rows = fine.size[LAM_ROWS];
  int64_t cols = fine.size[LAM_COLS];
  int64_t channels = fine.size[LAM_CHANNELS];
  int64_t coarse = 0;
  for (int64_t sample = 0; sample < pass.samples; sample++)
    for (int64_t row = 0; row < rows; row += 2)
      for (int64_t col = 0; col < cols; col += 2, coarse += channels) {
        int64_t at = ((sample * rows + row) * cols + col) * channels;
        int64_t right = col + 1 < cols ? channels : 0;
        int64_t down = row + 1 < rows ? cols * channels : 0;
        each_vector(visit, &pass,
                    (block){coarse, {at, at + right, at + down, at + down + right}, channels});
      }
}

void LAM_KERNEL(lam_resample_forward)(lam_resampling method, const lam_pass *pass) {
  if (method == LAM_POOL) each_block(pool, *pass, pass->plan->input);
  else each_block(upsample, *pass, pass->plan->output);
}

void LAM_KERNEL(lam_resample_backward)(lam_resampling method, const lam_pass *pass) {
  if (method == LAM_POOL) each_block(pool_backward, *pass, pass->plan->input);
  else each_block(upsample_backward, *pass, pass->plan->output);
}
