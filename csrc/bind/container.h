/* What the bindings of the files of named arrays share. */
#ifndef LAML_CONTAINER_H
#define LAML_CONTAINER_H

#include "bind/array.h"
#include "io/container.h"

/* Holds a lam_npy. */
extern const laml_type laml_npy_type;

/* Pushes { shape =, dtype = }. */
void laml_push_variable(lua_State *L, const lam_array *stored);

/* Reads the arguments `axis, first, last` from `arg` on, and pushes room for that part of `stored`.
 */
lam_slab laml_push_slab(lua_State *L, int arg, lam_array stored);

/* Pushes a module with the format's `list` and `read`. */
int laml_open_container(lua_State *L, const lam_container_format *format);

#endif
