/* Groups the rows of a text file into frames. */
#include "io/matrix.h"

#include <math.h>

#include "base/array_view.h"
#include "base/memory.h"
#include "io/batch.h"
#include "io/matrix_rows.h"

enum { ENOUGH = 8 }; /* values in a pattern that chance does not explain */

static double cell(const lam_array *values, int64_t row, int64_t col) {
  return lam_item_load(values->data, LAM_F32, row * values->stride[0] + col * values->stride[1]);
}

/* Whether a line of `count` cells runs 0, 1, 2, ... or 1, 2, 3, ... */
static bool counts_up(const float *first, int64_t stride, int64_t count) {
  for (int64_t i = 1; i < count; i++)
    if (first[i * stride] != first[0] + (float)i) return false;
  return count > 1 && (first[0] == 0 || first[0] == 1);
}

/* Whether a line of `count` cells runs in equal steps, as rounded coordinates do. */
static bool steps_evenly(const float *first, int64_t stride, int64_t count) {
  if (count < 3) return false;
  float step = (first[(count - 1) * stride] - first[0]) / (float)(count - 1);
  for (int64_t i = 1; i < count; i++)
    if (!(fabsf(first[i * stride] - first[0] - (float)i * step) < fabsf(step) / 4)) return false;
  return true;
}

/* Spreadsheets and pandas label the columns in a first row, and the rows in a first column. */
static void drop_numbering(lam_matrix_rows *found) {
  lam_array *values = &found->values;
  const float *corner = values->data;
  int64_t rows = values->shape[0], cols = values->shape[1], down = values->stride[0];
  bool both = rows > 2 && (isnan(*corner) || cols > ENOUGH) && counts_up(corner + 1, 1, cols - 1) &&
              counts_up(corner + down, down, rows - 1);
  both |= found->open_corner && steps_evenly(corner + 1, 1, cols - 1) &&
          steps_evenly(corner + down, down, rows - 1);
  bool top = both || (rows > 1 && cols >= ENOUGH && counts_up(corner, 1, cols));
  bool side = both || (cols > 1 && rows >= ENOUGH && counts_up(corner, down, rows));
  *values = lam_array_narrow(values, 0, top, rows - top, 1);
  *values = lam_array_narrow(values, 1, side, cols - side, 1);
  for (int64_t row = 0; top && row < rows - 1; row++) found->rows[row] = found->rows[row + 1];
}

/* "28,8,28,9" may be two numbers. Then a cell is far more like its second neighbour than its first.
 */
static bool alternates(const lam_array *values) {
  double to_first = 0, to_second = 0;
  for (int64_t row = 0; row < values->shape[0]; row++)
    for (int64_t col = 0; col + 2 < values->shape[1]; col += 2) {
      to_first += fabs(cell(values, row, col) - cell(values, row, col + 1));
      to_second += fabs(cell(values, row, col) - cell(values, row, col + 2));
    }
  return values->shape[1] % 2 == 0 && to_first > 4 * to_second;
}

/* The first row after `row` that opens at least as plainly as `opening`, or the count of rows. */
static int64_t next_opening(const lam_matrix_rows *found, int64_t row, lam_row_opening opening) {
  for (row++; row < found->values.shape[0] && found->rows[row].opening < opening; row++) {
  }
  return row;
}

/* The first row of the first block that is not `height` rows high, or the count of rows. */
static int64_t odd_block(const lam_matrix_rows *found, int64_t height, lam_row_opening opening) {
  int64_t row = 0;
  while (row < found->values.shape[0] && next_opening(found, row, opening) == row + height)
    row += height;
  return row;
}

/* Empty lines part frames if they leave equal blocks. If they do not, one in the second half may
 * still be where the last frame begins. Small equal blocks are only a way to space the rows. */
static lam_status part_at_gaps(lam_context *ctx, const char *path, const lam_matrix_rows *found,
                               int64_t *height) {
  int64_t rows = found->values.shape[0], block = next_opening(found, 0, LAM_AFTER_GAP);
  int64_t odd = odd_block(found, block, LAM_AFTER_GAP), last = rows - 1;
  if (block >= ENOUGH && odd == rows) *height = block;
  if (odd == rows || (block < ENOUGH && rows - odd < block)) return LAM_OK;
  int64_t third = next_opening(found, block, LAM_AFTER_GAP);
  if (block >= ENOUGH &&
      (odd > block || next_opening(found, third, LAM_AFTER_GAP) == third + block))
    return lam_fail(ctx, LAM_EINVAL,
                    "'%s' line %" PRId64 ": frame %" PRId64 " does not have the %" PRId64
                    " rows of the first",
                    path, found->rows[odd].line, odd / block + 1, block);
  while (last > 0 && found->rows[last].opening == LAM_AFTER_ROW) last--;
  if (last < ENOUGH || 2 * last < rows) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL,
                  "'%s' line %" PRId64 ": an empty line parts %" PRId64 " rows from %" PRId64
                  ", so a frame may be cut short or split; remove the empty lines inside frames",
                  path, found->rows[last].line, last, rows - last);
}

/* Text always parts frames. `stated` is their height, or 0. */
static lam_status find_height(lam_context *ctx, const char *path, const lam_matrix_rows *found,
                              double stated, int64_t *height) {
  int64_t rows = found->values.shape[0];
  *height = next_opening(found, 0, LAM_AFTER_TEXT);
  if (*height == rows)
    return (double)rows == stated ? LAM_OK : part_at_gaps(ctx, path, found, height);
  int64_t odd = odd_block(found, *height, LAM_AFTER_TEXT);
  if (odd == rows) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL,
                  "'%s' line %" PRId64 ": frame %" PRId64 " has %" PRId64
                  " rows, but the first has %" PRId64,
                  path, found->rows[odd].line, odd / *height + 1,
                  next_opening(found, odd, LAM_AFTER_TEXT) - odd, *height);
}

static lam_status group(lam_context *ctx, const char *path, lam_matrix_style style,
                        lam_matrix_rows *found, lam_matrix *matrix) {
  drop_numbering(found);
  const lam_array *values = &found->values;
  if (found->commas_only_split && alternates(values))
    return lam_fail(ctx, LAM_EINVAL,
                    "'%s' line %" PRId64 ": commas seem to mark decimals and also to part cells; "
                    "export it with semicolons, or pass decimal \".\" if the numbers are whole",
                    path, found->rows[0].line);
  int64_t height = 0, width = values->shape[1];
  LAM_TRY(find_height(ctx, path, found, style.rows ? (double)style.rows : found->height, &height));
  int64_t count = values->shape[0] / height;
  if (found->width != 0 && (found->width != (double)width || found->height != (double)height))
    return lam_fail(ctx, LAM_EINVAL,
                    "'%s' line %" PRId64 ": the frame ends with %" PRId64 " rows of %" PRId64
                    ", but the file states %.0f of %.0f",
                    path, found->rows[height - 1].line, height, width, found->height, found->width);
  matrix->frames =
      lam_array_over(values->data, LAM_F32, 3, (const int64_t[]){count, height, width});
  matrix->frames.stride[0] = height * values->stride[0];
  matrix->frames.stride[1] = values->stride[0];
  matrix->numbers = lam_alloc(ctx, count, sizeof *matrix->numbers);
  matrix->rests = lam_alloc(ctx, count, sizeof *matrix->rests);
  if (!matrix->numbers || !matrix->rests) return LAM_ENOMEM;
  for (int64_t i = 0; i < count; i++) {
    matrix->numbers[i] = found->rows[i * height].number;
    matrix->rests[i] = (double)found->rows[i * height].rest;
  }
  return LAM_OK;
}

static lam_status load(lam_context *ctx, const char *path, lam_matrix_style style,
                       lam_matrix *matrix) {
  lam_table *table = NULL;
  LAM_TRY(lam_table_open(ctx, path, &table));
  lam_matrix_rows found;
  lam_status status = lam_matrix_read_rows(ctx, table, style, &found);
  lam_table_free(table);
  matrix->cells = found.cells;
  if (status == LAM_OK) status = group(ctx, path, style, &found, matrix);
  lam_free(found.rows);
  return status;
}

lam_status lam_matrix_read(lam_context *ctx, const char *path, lam_matrix_style style,
                           lam_matrix **out) {
  *out = NULL;
  lam_matrix *matrix = lam_calloc(ctx, 1, sizeof *matrix);
  if (!matrix) return LAM_ENOMEM;
  lam_status status = load(ctx, path, style, matrix);
  if (status == LAM_OK) *out = matrix;
  else lam_matrix_free(matrix);
  return status;
}

void lam_matrix_free(lam_matrix *matrix) {
  if (!matrix) return;
  lam_free(matrix->numbers);
  lam_free(matrix->rests);
  lam_free(matrix->cells);
  lam_free(matrix);
}

typedef struct {
  const char *const *paths;
  lam_matrix_style style;
} file_list;

static lam_status load_file(lam_context *ctx, const void *source, int64_t index,
                            const lam_array *frame) {
  const file_list *list = source;
  const char *path = list->paths[index];
  lam_matrix *matrix = NULL;
  LAM_TRY(lam_matrix_read(ctx, path, list->style, &matrix));
  int64_t count = matrix->frames.shape[0];
  lam_array first = lam_array_pick(&matrix->frames, 0, 0);
  lam_status status =
      count == 1 ? lam_batch_store(ctx, path, &first, frame)
                 : lam_fail(ctx, LAM_EINVAL, "'%s' has %" PRId64 " frames, not one", path, count);
  lam_matrix_free(matrix);
  return status;
}

lam_status lam_matrix_read_files(lam_context *ctx, const char *const paths[],
                                 lam_matrix_style style, const lam_array *frames) {
  style.rows = frames->shape[1];
  return lam_batch_load(ctx, load_file, &(file_list){paths, style}, frames);
}
