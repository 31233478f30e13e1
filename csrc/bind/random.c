/* lamina.random: streams that remember how far they have been read. */
#include "base/random.h"

#include <math.h>

#include "base/array_walk.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "bind/array_parts.h"
#include "bind/options.h"

typedef enum { WORDS, UNIFORM, NORMAL } draw_kind;

typedef struct {
  lam_stream stream;
  uint64_t position; /* the next word */
  draw_kind kind;    /* of the last draw */
} reader;

static void reader_describe(lua_State *L, const void *object) {
  const reader *r = object;
  lua_pushfstring(L, "seed %I, sample %I, position %I", (lua_Integer)r->stream.seed,
                  (lua_Integer)r->stream.sample + 1, (lua_Integer)r->position);
}

static const laml_type stream_type;

/* The kinds cut a page into values differently, so a change of kind starts a fresh page. */
static reader *check_reader(lua_State *L, draw_kind kind) {
  reader *r = laml_check_object(L, 1, &stream_type);
  if (kind != r->kind) r->position += -r->position % LAM_RANDOM_PAGE;
  r->kind = kind;
  return r;
}

/* An array of the shape at index 2, or one number for nil. */
typedef struct {
  void *data;
  int64_t count;
  lam_dtype dtype;
  union {
    double f64;
    int32_t i32;
  } number;
} result;

static void begin_result(lua_State *L, lam_dtype dtype, result *out) {
  *out = (result){.data = &out->number, .count = 1, .dtype = dtype};
  if (lua_isnoneornil(L, 2)) return;
  int64_t shape[LAM_MAX_RANK];
  int rank = laml_check_integers(L, 2, "a shape", shape);
  const lam_array *array = laml_new_array(L, dtype, rank, shape);
  out->data = array->data;
  out->count = lam_array_count(array);
}

static int end_result(lua_State *L, const result *out) {
  if (out->data == &out->number)
    laml_push_item(L, out->dtype, lam_item_load(out->data, out->dtype, 0));
  return 1;
}

typedef struct {
  const lam_context *ctx;
  reader from;
  double offset, scale;
  double (*change)(double); /* applied last; may be NULL */
  double *out;
} draw;

static void draw_block(const draw *d, uint64_t done, int64_t count, double out[]) {
  union {
    uint32_t words[LAM_RANDOM_PAGE];
    float normals[LAM_RANDOM_PAGE];
  } page;
  double offset = d->offset;
  double scale = d->scale;
  if (d->from.kind == UNIFORM) {
    lam_random_uniform(d->ctx, d->from.stream, done, count, out);
    for (int64_t i = 0; i < count; i++) out[i] = offset + scale * out[i];
  } else if (d->from.kind == NORMAL) {
    lam_random_normal(d->ctx, d->from.stream, done, count, page.normals);
    for (int64_t i = 0; i < count; i++) out[i] = offset + scale * page.normals[i];
  } else {
    lam_random_bits(d->ctx, d->from.stream, done, count, page.words);
    for (int64_t i = 0; i < count; i++) out[i] = page.words[i];
  }
  for (int64_t i = 0; d->change && i < count; i++) out[i] = d->change(out[i]);
}

static int words_per_value(draw_kind kind) { return kind == UNIFORM ? 2 : 1; }

/* Blocks end where pages do, so that no page is made twice. */
static void draw_range(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const draw *d = job;
  uint64_t first = d->from.position / (uint64_t)words_per_value(d->from.kind);
  while (begin < end) {
    uint64_t at = first + (uint64_t)begin;
    int64_t count = lam_min(end - begin, LAM_RANDOM_PAGE - (int64_t)(at % LAM_RANDOM_PAGE));
    draw_block(d, at, count, d->out + begin);
    begin += count;
  }
}

static int push_drawn(lua_State *L, draw_kind kind, double offset, double scale,
                      double change(double)) {
  result out;
  begin_result(L, LAM_F64, &out);
  reader *r = check_reader(L, kind);
  lam_context *ctx = laml_context(L);
  draw job = {ctx, *r, offset, scale, change, out.data};
  lam_parallel_for(ctx, out.count, LAM_WALK_GRAIN, draw_range, &job);
  r->position += (uint64_t)(out.count * words_per_value(kind));
  return end_result(L, &out);
}

static int stream_uniform(lua_State *L) {
  double low = luaL_optnumber(L, 3, 0);
  double high = luaL_optnumber(L, 4, 1);
  if (!isfinite(high - low) || high < low)
    laml_raise(L, "uniform needs finite low <= high, got %s",
               lua_pushfstring(L, "%f and %f", low, high));
  return push_drawn(L, UNIFORM, low, high - low, NULL);
}

static int stream_log_uniform(lua_State *L) {
  double low = luaL_checknumber(L, 3);
  double high = luaL_checknumber(L, 4);
  if (!(low > 0 && low <= high && isfinite(high)))
    laml_raise(L, "log_uniform needs finite 0 < low <= high, got %g and %g", low, high);
  return push_drawn(L, UNIFORM, log(low), log(high) - log(low), exp);
}

static int stream_normal(lua_State *L) {
  double mean = luaL_optnumber(L, 3, 0);
  double std = luaL_optnumber(L, 4, 1);
  luaL_argcheck(L, isfinite(mean), 3, "the mean must be finite");
  luaL_argcheck(L, isfinite(std) && std >= 0, 4, "std must be finite and not negative");
  return push_drawn(L, NORMAL, mean, std, NULL);
}

static int stream_bits(lua_State *L) {
  luaL_checkinteger(L, 2);
  return push_drawn(L, WORDS, 0, 1, NULL);
}

static int stream_integers(lua_State *L) {
  lua_Integer low = luaL_checkinteger(L, 3);
  lua_Integer high = luaL_checkinteger(L, 4);
  if (low < INT32_MIN || high > INT32_MAX || high < low)
    laml_raise(L, "integers needs low <= high within i32, got %lld and %lld", low, high);
  result out;
  begin_result(L, LAM_I32, &out);
  reader *r = check_reader(L, WORDS);
  r->position = lam_random_integers(laml_context(L), r->stream, r->position, out.count,
                                    (int32_t)low, (int32_t)high, out.data);
  return end_result(L, &out);
}

static int stream_permutation(lua_State *L) {
  lua_Integer count = luaL_checkinteger(L, 2);
  if (count < 0 || count > INT32_MAX)
    laml_raise(L, "a permutation has 0 to %d items, got %lld", INT32_MAX, count);
  int32_t *items = laml_new_array(L, LAM_I32, 1, LAML_SHAPE(count))->data;
  reader *r = check_reader(L, WORDS);
  for (int32_t i = 0; i < count; i++) items[i] = i + 1;
  r->position = lam_random_shuffle(laml_context(L), r->stream, r->position, count, items);
  return 1;
}

static const luaL_Reg stream_methods[] = {{"uniform", stream_uniform},
                                          {"log_uniform", stream_log_uniform},
                                          {"normal", stream_normal},
                                          {"integers", stream_integers},
                                          {"bits", stream_bits},
                                          {"permutation", stream_permutation},
                                          {NULL, NULL}};

static const laml_type stream_type = {"lamina.stream", lam_free, reader_describe, stream_methods};

static int random_stream(lua_State *L) {
  laml_check_keys(L, 1, LAML_NAMES("seed", "sample", "purpose"));
  int64_t seed = laml_opt_integer(L, 1, "seed", 1);
  uint32_t sample = laml_check_sample(L, laml_opt_integer(L, 1, "sample", 1));
  const char *purpose = laml_opt_string(L, 1, "purpose", NULL);
  reader **slot = laml_new_object(L, &stream_type);
  *slot = lam_calloc(laml_context(L), 1, sizeof **slot);
  if (!*slot) laml_raise(L, "%s", laml_context(L)->message);
  (*slot)->stream = (lam_stream){(uint64_t)seed, sample, purpose ? lam_random_purpose(purpose) : 0};
  return 1;
}

int luaopen_lamina_random(lua_State *L) {
  static const luaL_Reg functions[] = {{"stream", random_stream}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
