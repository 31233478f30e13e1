/* What the files of lamina.core.nn share. */
#ifndef LAML_NN_H
#define LAML_NN_H

#include "bind/state.h"
#include "nn/layer.h"

/* What Lua knows as one layer. A skip is several: those of its branch, then a join. */
typedef struct {
  int64_t count;
  lam_layer layers[];
} laml_chain;

extern const laml_type laml_layer_type;   /* holds a laml_chain */
extern const laml_type laml_network_type; /* holds a lam_network */

/* Pushes one layer object that chains the list at `arg`, with room for one layer more. */
laml_chain *laml_push_chain(lua_State *L, int arg);

/* Each adds its constructors to the table on top of the stack. */
void laml_add_layers(lua_State *L);
void laml_add_losses(lua_State *L);
void laml_add_optimisers(lua_State *L);

#endif
