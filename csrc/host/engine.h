/* What the files of the embedding library share. */
#ifndef LAML_ENGINE_H
#define LAML_ENGINE_H

#include <stdatomic.h>

#include "bind/state.h"
#include "host/heap.h"
#include "host/lamina.h"

struct lamina {
  lua_State *L;
  lamina_options options;
  bool owns_state, ready;
  lam_context *ctx; /* NULL until the state has one, and again as it closes */
  size_t lua_bytes; /* counted only in a state of its own */
  laml_heap heap;
  bool running;
  double deadline; /* on the monotonic clock */
  atomic_bool cancelled;
  lamina_status stopped; /* why the watch has ended this run */
  char message[1024];
};

/* Calls `function` in protected mode with `argument` as a light userdata, and records any error. */
lamina_status laml_engine_call(lamina *engine, lua_CFunction function, void *argument);

/* Pops a value, and keeps it from the collector until the next run. */
void laml_engine_pin(lua_State *L);

#endif
