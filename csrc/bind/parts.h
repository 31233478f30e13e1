/* Content that a Lua function gives a part at a time, while the core is writing a file. */
#ifndef LAML_PARTS_H
#define LAML_PARTS_H

#include "bind/array.h"

/* Replaces the value on top of the stack by what the function at `arg` gives for `number`: a
 * string, a contiguous array, or nil at the end. It does not raise: if it returns false, the error
 * stands there instead, for the binding to raise once the core has cleared up. */
bool laml_pull_part(lua_State *L, int arg, int64_t number);

#endif
