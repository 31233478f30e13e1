#include "draw/canvas.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <string.h>

#include "base/memory.h"

static cairo_status_t append(void *closure, const unsigned char *data, unsigned length) {
  lam_canvas *canvas = closure;
  if (canvas->length + length > canvas->capacity) {
    int64_t capacity = 2 * (canvas->length + length);
    char *bytes = lam_alloc(canvas->ctx, capacity, 1);
    if (!bytes) return CAIRO_STATUS_NO_MEMORY;
    if (canvas->bytes) memcpy(bytes, canvas->bytes, (size_t)canvas->length);
    lam_free(canvas->bytes);
    canvas->bytes = bytes;
    canvas->capacity = capacity;
  }
  if (length > 0) memcpy(canvas->bytes + canvas->length, data, length);
  canvas->length += length;
  return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *new_surface(lam_canvas *canvas, double width, double height) {
  if (canvas->format == LAM_SVG)
    return cairo_svg_surface_create_for_stream(append, canvas, width, height);
  if (canvas->format == LAM_PDF) {
    cairo_surface_t *pdf = cairo_pdf_surface_create_for_stream(append, canvas, width, height);
    cairo_pdf_surface_set_metadata(pdf, CAIRO_PDF_METADATA_CREATE_DATE, ""); /* repeatable bytes */
    return pdf;
  }
  double scale = canvas->resolution;
  cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)ceil(width * scale),
                                                      (int)ceil(height * scale));
  cairo_surface_set_device_scale(image, scale, scale);
  return image;
}

lam_status lam_canvas_new(lam_context *ctx, lam_canvas_format format, double width, double height,
                          lam_canvas **out) {
  *out = NULL;
  if (!(width >= 1 && width <= LAM_CANVAS_MAX_SIDE && height >= 1 && height <= LAM_CANVAS_MAX_SIDE))
    return lam_fail(ctx, LAM_EINVAL, "a page has sides of 1 to %d points, got %g x %g",
                    LAM_CANVAS_MAX_SIDE, width, height);
  double resolution = format == LAM_PDF ? 3 : 2;
  LAM_TRY(lam_memory_check(ctx, width * height * resolution * resolution * sizeof(uint32_t)));
  lam_canvas *canvas = lam_alloc(ctx, 1, sizeof *canvas);
  if (!canvas) return LAM_ENOMEM;
  *canvas = (lam_canvas){
      .ctx = ctx, .format = format, .page = {0, 0, width, height}, .resolution = resolution};
  cairo_surface_t *surface = new_surface(canvas, width, height);
  canvas->cairo = cairo_create(surface);
  cairo_surface_destroy(surface);
  cairo_set_source_rgb(canvas->cairo, 1, 1, 1);
  cairo_paint(canvas->cairo);
  cairo_set_line_join(canvas->cairo, CAIRO_LINE_JOIN_ROUND);
  cairo_set_line_cap(canvas->cairo, CAIRO_LINE_CAP_ROUND);
  *out = canvas;
  return LAM_OK;
}

void lam_canvas_free(lam_canvas *canvas) {
  if (!canvas) return;
  cairo_destroy(canvas->cairo); /* may still write */
  lam_free(canvas->bytes);
  lam_free(canvas);
}

lam_status lam_canvas_finish(lam_canvas *canvas) {
  cairo_surface_t *surface = cairo_get_target(canvas->cairo);
  cairo_status_t status = cairo_status(canvas->cairo);
  if (!status && canvas->format == LAM_PNG)
    status = cairo_surface_write_to_png_stream(surface, append, canvas);
  cairo_surface_finish(surface);
  canvas->finished = true;
  if (!status) status = cairo_surface_status(surface);
  if (!status) return LAM_OK;
  if (status == CAIRO_STATUS_NO_MEMORY)
    return lam_fail(canvas->ctx, LAM_ENOMEM, "not enough memory to draw the page");
  return lam_fail(canvas->ctx, LAM_EINVAL, "cannot draw: %s", cairo_status_to_string(status));
}

void lam_canvas_read(const lam_canvas *canvas, uint32_t pixels[]) {
  cairo_surface_t *image = cairo_get_target(canvas->cairo);
  cairo_surface_flush(image);
  const unsigned char *row = cairo_image_surface_get_data(image);
  int columns = cairo_image_surface_get_width(image);
  for (int left = cairo_image_surface_get_height(image); left > 0; left--) {
    for (int i = 0; i < columns; i++) *pixels++ = ((const uint32_t *)row)[i] & 0xFFFFFF;
    row += cairo_image_surface_get_stride(image);
  }
}

lam_xy lam_canvas_confine(lam_xy p) {
  const double far = 1e5;
  return (lam_xy){p.x > -far ? (p.x < far ? p.x : far) : -far,
                  p.y > -far ? (p.y < far ? p.y : far) : -far};
}

void lam_canvas_clip(lam_canvas *canvas, const lam_box *box) {
  lam_xy from = lam_canvas_confine((lam_xy){box->left, box->top});
  lam_xy to = lam_canvas_confine((lam_xy){box->right, box->bottom});
  cairo_reset_clip(canvas->cairo);
  cairo_rectangle(canvas->cairo, from.x, from.y, to.x - from.x, to.y - from.y);
  cairo_clip(canvas->cairo);
}

void lam_canvas_use_pen(lam_canvas *canvas, const lam_pen *pen) {
  cairo_t *cairo = canvas->cairo;
  cairo_set_source_rgba(cairo, (pen->colour >> 16 & 255) / 255.0, (pen->colour >> 8 & 255) / 255.0,
                        (pen->colour & 255) / 255.0, pen->opacity);
  cairo_set_line_width(cairo, pen->width);
  const double dashes[] = {2 + pen->width, 1.5 + 2 * pen->width};
  cairo_set_dash(cairo, dashes, pen->dashed ? 2 : 0, 0);
}

void lam_canvas_path(lam_canvas *canvas, const lam_pen *pen, const lam_xy points[], int64_t count,
                     bool filled) {
  lam_canvas_use_pen(canvas, pen);
  for (int64_t i = 0; i < count; i++) {
    lam_xy p = lam_canvas_confine(points[i]);
    cairo_line_to(canvas->cairo, p.x, p.y);
  }
  if (filled) cairo_fill(canvas->cairo);
  else cairo_stroke(canvas->cairo);
}

/* Unhinted, so that text has one width in every format, whatever the desktop's settings. */
static void use_font(cairo_t *cairo, const lam_font *font) {
  cairo_font_options_t *options = cairo_font_options_create();
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_set_font_options(cairo, options);
  cairo_font_options_destroy(options);
  cairo_select_font_face(cairo, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL,
                         font->bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(cairo, font->size);
}

void lam_canvas_text(lam_canvas *canvas, const lam_pen *pen, const lam_font *font, lam_xy start,
                     bool upward, const char *text) {
  cairo_t *cairo = canvas->cairo;
  start = lam_canvas_confine(start);
  cairo_save(cairo);
  lam_canvas_use_pen(canvas, pen);
  use_font(cairo, font);
  cairo_move_to(cairo, start.x, start.y);
  if (upward) cairo_transform(cairo, &(cairo_matrix_t){.yx = -1, .xy = 1});
  /* Cairo snaps glyphs to whole pixels, which spaces small text unevenly; outlines stay put. */
  if (canvas->format == LAM_PNG) cairo_text_path(cairo, text);
  else cairo_show_text(cairo, text);
  cairo_fill(cairo);
  cairo_restore(cairo);
}

double lam_text_width(const lam_font *font, const char *text) {
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, 0, 0);
  cairo_t *cairo = cairo_create(surface);
  cairo_text_extents_t extents;
  use_font(cairo, font);
  cairo_text_extents(cairo, text, &extents);
  cairo_destroy(cairo);
  cairo_surface_destroy(surface);
  return extents.x_advance;
}

static int64_t nearest_pixel(const lam_canvas *canvas, double position, double side) {
  return llround(fmin(fmax(position, 0), side) * canvas->resolution);
}

lam_status lam_picture_new(const lam_canvas *canvas, const lam_box *box, lam_picture *out) {
  out->left = nearest_pixel(canvas, box->left, canvas->page.right);
  out->top = nearest_pixel(canvas, box->top, canvas->page.bottom);
  out->columns = lam_max(nearest_pixel(canvas, box->right, canvas->page.right) - out->left, 1);
  out->rows = lam_max(nearest_pixel(canvas, box->bottom, canvas->page.bottom) - out->top, 1);
  out->pixels = lam_calloc(canvas->ctx, out->rows * out->columns, sizeof *out->pixels);
  return out->pixels ? LAM_OK : LAM_ENOMEM;
}

void lam_canvas_picture(lam_canvas *canvas, const lam_picture *picture) {
  cairo_t *cairo = canvas->cairo;
  cairo_surface_t *image = cairo_image_surface_create_for_data(
      (unsigned char *)picture->pixels, CAIRO_FORMAT_ARGB32, (int)picture->columns,
      (int)picture->rows, (int)(picture->columns * (int64_t)sizeof *picture->pixels));
  cairo_save(cairo);
  cairo_scale(cairo, 1 / canvas->resolution, 1 / canvas->resolution);
  cairo_set_source_surface(cairo, image, (double)picture->left, (double)picture->top);
  cairo_pattern_set_filter(cairo_get_source(cairo), CAIRO_FILTER_NEAREST);
  cairo_paint(cairo);
  cairo_restore(cairo);
  cairo_surface_finish(image); /* makes cairo copy the pixels if it needs them later */
  cairo_surface_destroy(image);
}
