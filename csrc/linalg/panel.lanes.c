/* Substitution with one panel of the factor, on lanes. */
#include "linalg/front.h"

#include "base/memory.h"

/* Rows of L21 that the substitutions take at a time, so that they share the loads of x. */
enum { ROWS = 6 };

/* Rows [top, top + height) of a panel. `height` is a constant wherever these are inlined. */
typedef struct {
  const lanes *factor[ROWS / BAND];
  lanes *x[ROWS / BAND];
} rows;

LAM_INLINE rows rows_at(lam_panel p, const lanes *factor, int64_t top, int height, lanes *x) {
  rows r = {0};
  for (int band = 0; band < height / BAND; band++) {
    r.factor[band] = factor + lam_panel_offset(p.pivots, top + band * BAND);
    r.x[band] = x + p.slot[top + band * BAND];
  }
  return r;
}

/* x[rows] -= L[rows, 0..columns) x[pivots] */
LAM_INLINE void forward_rows(rows r, int height, int64_t columns, const lanes *solved) {
  lanes sum[ROWS];
  for (int i = 0; i < height; i++) sum[i] = ENTRY(r.x, i, 0);
  for (int64_t j = 0; j < columns; j++)
    for (int i = 0; i < height; i++) sum[i] -= ENTRY(r.factor, i, j) * solved[j];
  for (int i = 0; i < height; i++) ENTRY(r.x, i, 0) = sum[i];
}

void LAM_LANES(lam_panel_forward)(lam_panel p, const lanes *factor, lanes *x) {
  lanes *solved = x + p.slot[0];
  int64_t top = 0;
  for (; top < p.pivots; top += BAND) {
    rows r = rows_at(p, factor, top, BAND, x);
    forward_rows(r, BAND, top, solved);
    for (int i = 0; i < BAND; i++) {
      for (int j = 0; j < i; j++) solved[top + i] -= ENTRY(r.factor, i, top + j) * solved[top + j];
      solved[top + i] *= ENTRY(r.factor, i, top + i);
    }
  }
  for (; top + ROWS <= p.rows; top += ROWS)
    forward_rows(rows_at(p, factor, top, ROWS, x), ROWS, p.pivots, solved);
  for (; top < p.rows; top += BAND)
    forward_rows(rows_at(p, factor, top, BAND, x), BAND, p.pivots, solved);
}

LAM_INLINE void fetch_earlier(const lanes *block) {
  for (size_t at = 0; at < sizeof(lanes[BAND * BAND]); at += LAM_ALIGNMENT)
    __builtin_prefetch((const char *)block + at - LAM_FACTOR_LOOKAHEAD);
}

/* x[pivots] -= L[rows, 0..columns)^T x[rows] */
LAM_INLINE void backward_rows(rows r, int height, int64_t columns, lanes *solving) {
  lanes known[ROWS];
  for (int i = 0; i < height; i++) known[i] = ENTRY(r.x, i, 0);
  for (int64_t left = columns - BAND; left >= 0; left -= BAND) {
    for (int i = 0; i < height; i += BAND) fetch_earlier(&ENTRY(r.factor, i, left));
    for (int j = 0; j < BAND; j++) {
      lanes sum = {0};
      for (int i = 0; i < height; i++) sum += ENTRY(r.factor, i, left + j) * known[i];
      solving[left + j] -= sum;
    }
  }
}

void LAM_LANES(lam_panel_backward)(lam_panel p, const lanes *factor, lanes *x) {
  lanes *solving = x + p.slot[0];
  int64_t end = p.rows;
  for (; end - ROWS >= p.pivots; end -= ROWS)
    backward_rows(rows_at(p, factor, end - ROWS, ROWS, x), ROWS, p.pivots, solving);
  for (; end > p.pivots; end -= BAND)
    backward_rows(rows_at(p, factor, end - BAND, BAND, x), BAND, p.pivots, solving);
  for (int64_t top = end - BAND; top >= 0; top -= BAND) {
    rows r = rows_at(p, factor, top, BAND, x);
    fetch_earlier(&ENTRY(r.factor, 0, top));
    for (int j = BAND - 1; j >= 0; j--) {
      for (int i = j + 1; i < BAND; i++)
        solving[top + j] -= ENTRY(r.factor, i, top + j) * solving[top + i];
      solving[top + j] *= ENTRY(r.factor, j, top + j);
    }
    backward_rows(r, BAND, top, solving);
  }
}
