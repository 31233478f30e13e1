/* lamina in your program. Build with `pkg-config --cflags --libs lamina`.
 *
 * An engine serves one thread at a time, and engines share nothing. No call prints, exits, handles
 * a signal, or raises a Lua error. */
#ifndef LAMINA_H
#define LAMINA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lamina lamina;
struct lua_State;

typedef enum {
  LAMINA_OK,
  LAMINA_ERROR,
  LAMINA_CANCELLED,
  LAMINA_OUT_OF_TIME,
  LAMINA_OUT_OF_MEMORY
} lamina_status;

/* A field that is zero takes its default. Callbacks come on the thread of lamina_run. */
typedef struct {
  int threads;         /* every core by default */
  size_t memory_limit; /* bytes, Lua's and native ones together; only for lamina_new */
  double time_limit;   /* seconds for each lamina_run */
  bool restricted; /* for untrusted scripts: no files, processes or bytecode; only for lamina_new */
  void (*progress)(void *user, const char *label, double done, double total);
  void (*log)(void *user,
              const char *line); /* lamina's notes, and in lamina_new what scripts print */
  void *user;
} lamina_options;

/* An engine with a Lua state of its own. `options` may be NULL. Returns NULL only for lack of
 * memory: after another failure, lamina_error says what it was, and every call fails. */
lamina *lamina_new(const lamina_options *options);

/* The same in your state, which has the standard libraries. Close the engine before the state. */
lamina *lamina_attach(struct lua_State *L, const lamina_options *options);

/* Frees the engine, and its state if it made one. Accepts NULL. */
void lamina_close(lamina *engine);

struct lua_State *lamina_state(lamina *engine);

/* Runs source text, in which the global `lamina` is at hand. `name` is for messages. */
lamina_status lamina_run(lamina *engine, const char *code, const char *name);

/* Ends the run in progress at its next step. Any thread, and a signal handler, may call it. */
void lamina_cancel(lamina *engine);

/* Why the last call failed, or "". */
const char *lamina_error(const lamina *engine);

/* Values travel as global variables. */

lamina_status lamina_set_number(lamina *engine, const char *name, double value);
lamina_status lamina_set_string(lamina *engine, const char *name, const char *value);
lamina_status lamina_get_number(lamina *engine, const char *name, double *value);

/* The text lasts until the next lamina_run. */
lamina_status lamina_get_string(lamina *engine, const char *name, const char **value);

typedef enum { LAMINA_F32, LAMINA_F64, LAMINA_I32, LAMINA_U16, LAMINA_U8 } lamina_type;

typedef struct {
  void *data;
  lamina_type type;
  int rank; /* 1 to 6 */
  int64_t shape[6];
  int64_t stride[6]; /* in items; all 0 for a contiguous array whose last index varies fastest */
} lamina_array;

/* Lends your memory as an array, which scripts may also write. It must last until `release` is
 * called with its address: when nothing refers to it any more, or at the latest as the state
 * closes. After a failure it is not held, and `release`, which may be NULL, is not called. */
lamina_status lamina_lend(lamina *engine, const char *name, const lamina_array *array,
                          void (*release)(void *data));

/* Describes a script's array without copying it. Its memory lasts until the next lamina_run. */
lamina_status lamina_borrow(lamina *engine, const char *name, lamina_array *array);

#ifdef __cplusplus
}
#endif

#endif
