/* lamina.core.picture: picture files as grey arrays. */
#include <math.h>

#include "base/memory.h"
#include "bind/batch.h"
#include "bind/parts.h"
#include "io/picture.h"

static void picture_release(void *picture) { lam_picture_free(picture); }

static void picture_describe(lua_State *L, const void *picture) {
  lua_pushstring(L, ((const lam_picture *)picture)->format);
}

static const laml_type picture_type = {"lamina.picture", picture_release, picture_describe,
                                       (const luaL_Reg[]){{NULL, NULL}}};

static void push_facts(lua_State *L, const lam_picture *picture) {
  lua_createtable(L, 0, 5);
  lua_pushstring(L, picture->format);
  lua_setfield(L, -2, "format");
  lua_pushinteger(L, picture->bits);
  lua_setfield(L, -2, "bits");
  lua_pushboolean(L, picture->colour);
  lua_setfield(L, -2, "colour");
  lua_pushinteger(L, picture->pages);
  lua_setfield(L, -2, "pages");
  if (lam_dtype_is_float(picture->grey.dtype)) lua_pushnumber(L, HUGE_VAL);
  else lua_pushinteger(L, (1 << picture->bits) - 1);
  lua_setfield(L, -2, "white");
}

/* The array takes over the pixels, unless they must be turned upright. */
static int push_picture(lua_State *L, lam_picture *picture) {
  const lam_array *grey = &picture->grey;
  if (lam_array_is_contiguous(grey)) {
    *laml_push_borrowed(L, *grey) = (laml_loan){lam_free, picture->pixels};
    picture->pixels = NULL;
  } else {
    lam_array_copy(laml_context(L), grey, laml_new_array(L, grey->dtype, 2, grey->shape));
  }
  push_facts(L, picture);
  return 2;
}

static int picture_read(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  lam_picture **picture = laml_new_object(L, &picture_type);
  lua_toclose(L, -1);
  laml_check(L, lam_picture_read(laml_context(L), path, picture));
  int results = push_picture(L, *picture);
  lua_pushstring(L, (*picture)->note);
  if ((*picture)->pages == 1) return results + 1;
  lam_array places = lam_array_over((*picture)->places, LAM_F64, 1, &(*picture)->pages);
  lam_array_copy(laml_context(L), &places, laml_new_array(L, LAM_F64, 1, places.shape));
  return results + 2;
}

static int picture_decode_png(lua_State *L) {
  size_t length = 0;
  const char *bytes = luaL_checklstring(L, 1, &length);
  lam_picture **picture = laml_new_object(L, &picture_type);
  lua_toclose(L, -1);
  laml_check(L, lam_picture_decode_png(laml_context(L), bytes, length, picture));
  return push_picture(L, *picture);
}

static lam_picture_kind check_kind(lua_State *L, int arg) {
  lua_Integer bits = luaL_checkinteger(L, arg);
  luaL_argcheck(L, bits >= 1 && bits <= 64, arg, "must be in 1..64");
  return (lam_picture_kind){(int)bits, lua_toboolean(L, arg + 1)};
}

static int picture_read_files(lua_State *L) {
  lua_settop(L, 5);
  lam_picture_kind kind = check_kind(L, 4);
  const char **paths = laml_check_paths(L, 1);
  const lam_array *frames = laml_new_frames(L, (int64_t)lua_rawlen(L, 1), 2);
  laml_check(L, lam_picture_read_files(laml_context(L), paths, kind, frames));
  return 1;
}

static int picture_read_pages(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  lam_picture_kind kind = check_kind(L, 6);
  const lam_array *places = laml_to_contiguous(L, 2, LAM_F64);
  int64_t first = lam_min(luaL_checkinteger(L, 3), INT32_MAX);
  const lam_array *frames = laml_new_frames(L, lam_array_count(places), 4);
  laml_check(L, lam_picture_read_pages(laml_context(L), path, places->data, first, kind, frames));
  return 1;
}

typedef struct {
  lua_State *L;
  int64_t parts; /* so far, with the image as the first */
  bool raised;   /* the error is then on top of the stack */
} frame_source;

static lam_status more_frames(void *source, const lam_array **frames) {
  frame_source *s = source;
  s->raised = !laml_pull_part(s->L, 5, ++s->parts);
  if (s->raised) return LAM_EINVAL;
  *frames = laml_test_array(s->L, -1);
  return LAM_OK;
}

/* write(path, image, note, frames in all, function for the others) */
static int picture_write(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  lam_dtype dtype = laml_check_array(L, 2)->dtype;
  lua_settop(L, 6);
  frame_source source = {L, 1, false};
  lam_picture_content content = {.note = luaL_optstring(L, 3, ""),
                                 .frames = luaL_optinteger(L, 4, 0),
                                 .more = more_frames,
                                 .source = &source};
  content.grey = laml_to_contiguous(L, 2, dtype);
  lam_status status = lam_picture_write(laml_context(L), path, content);
  if (source.raised) lua_error(L);
  laml_check(L, status);
  return 0;
}

int luaopen_lamina_core_picture(lua_State *L) {
  static const luaL_Reg functions[] = {{"read", picture_read},
                                       {"decode_png", picture_decode_png},
                                       {"read_files", picture_read_files},
                                       {"read_pages", picture_read_pages},
                                       {"write", picture_write},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
