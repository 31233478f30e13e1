/* The arguments that the readers of many frames share. */
#ifndef LAML_BATCH_H
#define LAML_BATCH_H

#include "bind/array.h"

/* Pushes the file names of the list at `arg` as a C array, valid while the list is unchanged. */
const char **laml_check_paths(lua_State *L, int arg);

/* Pushes an f32 array of `count` frames, whose rows and columns are at `arg` and `arg` + 1. */
const lam_array *laml_new_frames(lua_State *L, int64_t count, int arg);

#endif
