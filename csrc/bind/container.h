/* What the bindings of the files of named arrays share. */
#ifndef LAML_CONTAINER_H
#define LAML_CONTAINER_H

#include "bind/array.h"
#include "io/container.h"

/* Holds a lam_npy. */
extern const laml_type laml_npy_type;

/* Pushes { shape =, dtype = }. */
void laml_push_variable(lua_State *L, const lam_array *stored);

/* The shape and type of the table at `arg`. */
lam_array laml_check_variable(lua_State *L, int arg);

/* Reads the arguments `axis, first, last, dtype or nil` from `arg` on, and pushes room for that
 * part of `stored`. */
lam_slab laml_push_slab(lua_State *L, int arg, lam_array stored);

/* Pushes a module with the format's `list`, `read` and `open`. */
int laml_open_container(lua_State *L, const lam_container_format *format);

#endif
