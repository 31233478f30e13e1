#include "draw/cells.h"

#include "base/memory.h"
#include "base/parallel.h"

/* The cells [begin, end) under one row or column of pixels. */
typedef struct {
  int64_t begin, end;
} span;

typedef struct {
  const lam_cells *cells;
  const lam_picture *picture;
  const span *row_spans, *column_spans;
} painting;

/* Each pixel takes the cells whose middle it holds, and the cell that holds its own middle. */
static void find_spans(const lam_scale *scale, const double edges[], int64_t cells,
                       double resolution, int64_t first_pixel, int64_t pixels, span spans[]) {
  for (int64_t cell = 0; cell < cells; cell++) {
    double a = lam_scale_place(scale, edges[cell]) * resolution - (double)first_pixel;
    double b = lam_scale_place(scale, edges[cell + 1]) * resolution - (double)first_pixel;
    double middle = floor((a + b) / 2);
    double first = fmax(fmin(ceil(fmin(a, b) - 0.5), middle), 0);
    double last = fmin(fmax(ceil(fmax(a, b) - 1.5), middle), (double)pixels - 1);
    if (isnan(middle) || first > last) continue;
    for (int64_t pixel = (int64_t)first; pixel <= (int64_t)last; pixel++) {
      if (spans[pixel].end == 0) spans[pixel].begin = cell;
      spans[pixel].end = cell + 1;
    }
  }
}

static uint32_t pixel_colour(const lam_cells *cells, span rows, span columns) {
  double sum = 0;
  int64_t finite = 0;
  for (int64_t row = rows.begin; row < rows.end; row++)
    for (int64_t column = columns.begin; column < columns.end; column++) {
      double value = cells->values[row * cells->columns + column];
      sum += isfinite(value) ? value : 0;
      finite += isfinite(value) ? 1 : 0;
    }
  if (finite == 0 || 2 * finite < (rows.end - rows.begin) * (columns.end - columns.begin)) return 0;
  double fraction = (sum / (double)finite - cells->low) / (cells->high - cells->low);
  int64_t index = fraction > 0 ? (int64_t)(fmin(fraction, 1) * (double)cells->colour_count) : 0;
  uint32_t colour = (uint32_t)cells->colours[lam_min(index, cells->colour_count - 1)];
  return lam_premultiplied(colour, (float)cells->opacity);
}

static void paint_rows(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const painting *p = job;
  for (int64_t row = begin; row < end; row++)
    for (int64_t column = 0; column < p->picture->columns; column++)
      p->picture->pixels[row * p->picture->columns + column] =
          pixel_colour(p->cells, p->row_spans[row], p->column_spans[column]);
}

lam_status lam_draw_cells(lam_canvas *canvas, const lam_view *view, const lam_cells *cells) {
  enum { ROWS_PER_TASK = 32 };
  lam_box box = lam_view_box(view, 0);
  lam_picture picture;
  LAM_TRY(lam_picture_new(canvas, &box, &picture));
  span *spans = lam_calloc(canvas->ctx, picture.rows + picture.columns, sizeof *spans);
  lam_status status = spans ? LAM_OK : LAM_ENOMEM;
  if (spans) {
    find_spans(&view->y, cells->y_edges, cells->rows, canvas->resolution, picture.top, picture.rows,
               spans);
    find_spans(&view->x, cells->x_edges, cells->columns, canvas->resolution, picture.left,
               picture.columns, spans + picture.rows);
    painting job = {cells, &picture, spans, spans + picture.rows};
    lam_parallel_for(canvas->ctx, picture.rows, ROWS_PER_TASK, paint_rows, &job);
    lam_canvas_picture(canvas, &picture);
  }
  lam_free(spans);
  lam_free(picture.pixels);
  return status;
}
