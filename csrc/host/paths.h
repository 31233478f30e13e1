/* Where the executable and the library find lamina's modules. */
#ifndef LAML_PATHS_H
#define LAML_PATHS_H

#include <lua.h>

/* Puts the modules of the installation that `file` belongs to ahead of any other copy. The file
 * lies one folder below the prefix, as bin/lamina does. Raises if it cannot be found. */
void laml_add_search_paths(lua_State *L, const char *file);

#endif
