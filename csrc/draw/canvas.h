/* A page that cairo draws into the bytes of a PNG, SVG or PDF file. */
#ifndef LAM_CANVAS_H
#define LAM_CANVAS_H

#include <cairo.h>

#include "draw/view.h"

typedef enum { LAM_PNG, LAM_SVG, LAM_PDF } lam_canvas_format;

enum { LAM_CANVAS_MAX_SIDE = 8000 }; /* in points */

typedef struct {
  uint32_t colour; /* 0xRRGGBB */
  double opacity;
  double width; /* of a line, or of a dot */
  bool dashed;
} lam_pen;

typedef struct {
  double size;
  bool bold;
} lam_font;

typedef struct {
  lam_context *ctx;
  lam_canvas_format format;
  lam_box page;
  double resolution; /* pixels to the point, in whatever is drawn as an image */
  cairo_t *cairo;
  char *bytes; /* the file, whole after lam_canvas_finish */
  int64_t length, capacity;
  bool finished; /* cairo leaks what is drawn after that */
} lam_canvas;

/* A white page. The caller owns *out, which is NULL on failure. */
lam_status lam_canvas_new(lam_context *ctx, lam_canvas_format format, double width, double height,
                          lam_canvas **out);
void lam_canvas_free(lam_canvas *canvas); /* accepts NULL */

/* Completes `bytes`. Cairo remembers its first failure, so this reports any since the start. */
lam_status lam_canvas_finish(lam_canvas *canvas);

/* Copies the 0xRRGGBB pixels of an unfinished PNG, row by row. */
void lam_canvas_read(const lam_canvas *canvas, uint32_t pixels[]);

/* Confines all later drawing to the box, in place of any earlier one. */
void lam_canvas_clip(lam_canvas *canvas, const lam_box *box);

void lam_canvas_use_pen(lam_canvas *canvas, const lam_pen *pen);

/* Cairo's fixed-point coordinates overflow far from the page. This brings a point into range. */
lam_xy lam_canvas_confine(lam_xy p);

/* Fills the polygon, or strokes the open path through its points. */
void lam_canvas_path(lam_canvas *canvas, const lam_pen *pen, const lam_xy points[], int64_t count,
                     bool filled);

/* Writes UTF-8 text from `start` on its baseline: rightward, or with `upward` up the page. */
void lam_canvas_text(lam_canvas *canvas, const lam_pen *pen, const lam_font *font, lam_xy start,
                     bool upward, const char *text);

/* The same on every canvas. */
double lam_text_width(const lam_font *font, const char *text);

/* Pixels over part of the page, on the canvas's own pixel grid. */
typedef struct {
  uint32_t *pixels; /* 0xAARRGGBB, premultiplied, row by row */
  int64_t left, top, columns, rows;
} lam_picture;

/* A clear picture over the part of `box` that is on the page. The caller frees its pixels. */
lam_status lam_picture_new(const lam_canvas *canvas, const lam_box *box, lam_picture *out);

static inline uint32_t lam_premultiplied(uint32_t colour, float opacity) {
  uint32_t alpha = (uint32_t)lrintf(255 * opacity);
  uint32_t pixel = alpha << 24;
  for (int shift = 0; shift < 24; shift += 8)
    pixel |= ((colour >> shift & 255) * alpha + 127) / 255 << shift;
  return pixel;
}

void lam_canvas_picture(lam_canvas *canvas, const lam_picture *picture);

#endif
