/* What the readers of delimited text share. */
#ifndef LAML_TABLE_H
#define LAML_TABLE_H

#include "bind/state.h"

/* The character that `name` means: itself, or "tab". Raises unless it can part cells. */
char laml_check_separator(lua_State *L, const char *name);

#endif
