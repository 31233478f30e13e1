/* lamina.core.dic: the tracker under lamina.dic's series, and strain. */
#include "base/memory.h"
#include "bind/array.h"
#include "bind/options.h"
#include "dic/match.h"
#include "dic/strain.h"

static const laml_type tracker_type;
static const laml_type match_type;

/* Its userdata keeps the tracker's as its user value, to know whose it is. */
typedef struct {
  int32_t updates; /* of the tracker's reference, when it was made */
  int32_t nodes;
  lam_fit fits[];
} match;

static lam_tracker *check_tracker(lua_State *L) { return laml_check_object(L, 1, &tracker_type); }

static const match *check_match(lua_State *L, int arg, const lam_tracker *tracker) {
  const match *m = laml_check_object(L, arg, &match_type);
  lua_getiuservalue(L, arg, 1);
  bool current = lua_rawequal(L, -1, 1) && m->updates == tracker->updates;
  luaL_argcheck(L, current, arg, "a match against this reference expected");
  lua_pop(L, 1);
  return m;
}

static bool read_rectangle(lua_State *L, lam_rectangle *rectangle) {
  double corner_and_size[4];
  if (!laml_opt_numbers(L, 2, "roi", 4, corner_and_size)) return false;
  lua_Integer whole[4];
  for (int i = 0; i < 4; i++)
    if (!lua_numbertointeger(corner_and_size[i], &whole[i]) ||
        (double)whole[i] != corner_and_size[i])
      laml_raise(L, "option 'roi' must be x, y, width and height in whole pixels");
  *rectangle = (lam_rectangle){whole[0], whole[1], whole[2], whole[3]};
  return true;
}

static int dic_tracker(lua_State *L) {
  const lam_array *reference = laml_to_array(L, 1);
  laml_check_keys(L, 2,
                  LAML_NAMES("radius", "step", "search", "shape", "subset", "least_correlation",
                             "roi", "mask"));
  lam_rectangle rectangle;
  lam_tracker_options options = {
      .radius = laml_check_integer(L, 2, "radius"),
      .step = laml_check_integer(L, 2, "step"),
      .search = laml_check_integer(L, 2, "search"),
      .terms = laml_opt_choice(L, 2, "shape", 0, LAML_NAMES("affine", "quadratic")) ? LAM_QUADRATIC
                                                                                    : LAM_AFFINE,
      .square = laml_opt_choice(L, 2, "subset", 0, LAML_NAMES("circle", "square")) == 1,
      .least_correlation = laml_check_number(L, 2, "least_correlation"),
      .rectangle = read_rectangle(L, &rectangle) ? &rectangle : NULL,
  };
  if (laml_push_option(L, 2, "mask") != LUA_TNIL) options.mask = laml_to_contiguous(L, -1, LAM_U8);
  laml_check(L, lam_tracker_create(laml_context(L), reference, &options,
                                   laml_new_object(L, &tracker_type)));
  return 1;
}

static int tracker_grid(lua_State *L) {
  const lam_tracker *tracker = check_tracker(L);
  lua_pushinteger(L, tracker->first_x);
  lua_pushinteger(L, tracker->first_y);
  lua_pushinteger(L, tracker->columns);
  lua_pushinteger(L, tracker->rows);
  return 4;
}

static int tracker_match(lua_State *L) {
  lam_tracker *tracker = check_tracker(L);
  const lam_array *image = laml_to_array(L, 2);
  const lam_fit *earlier = lua_isnoneornil(L, 3) ? NULL : check_match(L, 3, tracker)->fits;
  lam_context *ctx = laml_context(L);
  match **slot = laml_new_object(L, &match_type);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  int32_t nodes = lam_tracker_nodes(tracker);
  match *m = *slot = lam_alloc(ctx, 1, sizeof *m + (size_t)nodes * sizeof *m->fits);
  if (!m) laml_raise(L, "%s", ctx->message);
  *m = (match){.updates = tracker->updates, .nodes = nodes};
  lam_status status = lam_match(ctx, tracker, image, earlier, m->fits);
  if (status != LAM_OK) m->updates = -1; /* its fits were never written */
  laml_check(L, status);
  return 1;
}

/* Adds a grid of that type to the table on top of the stack. */
static void *add_grid(lua_State *L, const char *name, lam_dtype dtype, const int64_t shape[2]) {
  void *data = laml_new_array(L, dtype, 2, shape)->data;
  lua_setfield(L, -2, name);
  return data;
}

static int tracker_read(lua_State *L) {
  const lam_tracker *tracker = check_tracker(L);
  const match *m = check_match(L, 2, tracker);
  const int64_t shape[] = {tracker->rows, tracker->columns};
  lua_newtable(L);
  lam_match_arrays out = {.u = add_grid(L, "u", LAM_F64, shape),
                          .v = add_grid(L, "v", LAM_F64, shape),
                          .correlation = add_grid(L, "correlation", LAM_F32, shape),
                          .uncertainty = add_grid(L, "uncertainty", LAM_F32, shape),
                          .reason = add_grid(L, "reason", LAM_U8, shape),
                          .links = add_grid(L, "links", LAM_U8, shape)};
  lam_match_read(tracker, m->fits, &out);
  return 1;
}

static int tracker_update(lua_State *L) {
  lam_tracker *tracker = check_tracker(L);
  const match *m = check_match(L, 2, tracker);
  laml_check(L, lam_tracker_update(laml_context(L), tracker, m->fits, laml_to_array(L, 3)));
  return 0;
}

static int tracker_revert(lua_State *L) {
  if (!lam_tracker_revert(check_tracker(L))) laml_raise(L, "there is no update to undo");
  return 0;
}

static const void *check_grid(lua_State *L, int arg, lam_dtype dtype, const lam_array *like) {
  const lam_array *grid = laml_to_contiguous(L, arg, dtype);
  if (grid->rank != 2 || like->rank != 2 || grid->shape[0] != like->shape[0] ||
      grid->shape[1] != like->shape[1])
    laml_raise(L, "u and v must be [row, col] grids of one shape, got %s and %s",
               lam_array_shape_text(like).text, lam_array_shape_text(grid).text);
  return grid->data;
}

static int dic_strain(lua_State *L) {
  const lam_array *u = laml_to_contiguous(L, 1, LAM_F64);
  lam_strain_job job = {.u = u->data, .v = check_grid(L, 2, LAM_F64, u)};
  laml_check_keys(L, 3, LAML_NAMES("step", "radius", "measure", "links"));
  job.rows = u->shape[0];
  job.columns = u->shape[1];
  job.step = laml_check_number(L, 3, "step");
  job.radius = laml_check_number(L, 3, "radius");
  job.green_lagrange =
      laml_opt_choice(L, 3, "measure", 0, LAML_NAMES("small", "green_lagrange")) == 1;
  if (laml_push_option(L, 3, "links") != LUA_TNIL) job.links = check_grid(L, -1, LAM_U8, u);
  lua_newtable(L);
  job.exx = add_grid(L, "exx", LAM_F64, u->shape);
  job.eyy = add_grid(L, "eyy", LAM_F64, u->shape);
  job.exy = add_grid(L, "exy", LAM_F64, u->shape);
  laml_check(L, lam_strain(laml_context(L), &job));
  return 1;
}

static void tracker_describe(lua_State *L, const void *object) {
  const lam_tracker *tracker = object;
  laml_push_format(L, "%d x %d points, radius %d", tracker->rows, tracker->columns,
                   tracker->whole.radius);
}

static void match_describe(lua_State *L, const void *object) {
  laml_push_format(L, "%d points", ((const match *)object)->nodes);
}

static void tracker_release(void *tracker) { lam_tracker_free(tracker); }

static const luaL_Reg tracker_methods[] = {{"grid", tracker_grid},     {"match", tracker_match},
                                           {"read", tracker_read},     {"update", tracker_update},
                                           {"revert", tracker_revert}, {NULL, NULL}};
static const luaL_Reg match_methods[] = {{NULL, NULL}};

static const laml_type tracker_type = {"lamina.tracker", tracker_release, tracker_describe,
                                       tracker_methods};
static const laml_type match_type = {"lamina.match", lam_free, match_describe, match_methods};

int luaopen_lamina_core_dic(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"tracker", dic_tracker}, {"strain", dic_strain}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
