/* What the files of lamina.core.nn share. */
#ifndef LAML_NN_H
#define LAML_NN_H

#include "bind/state.h"

extern const laml_type laml_layer_type;   /* holds a lam_layer */
extern const laml_type laml_network_type; /* holds a lam_network */

/* Each adds its constructors to the table on top of the stack. */
void laml_add_layers(lua_State *L);
void laml_add_losses(lua_State *L);
void laml_add_optimisers(lua_State *L);

#endif
