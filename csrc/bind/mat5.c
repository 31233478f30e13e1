/* lamina.core.mat5: the arrays in MAT-files of version 5. */
#include "bind/container.h"

int luaopen_lamina_core_mat5(lua_State *L) { return laml_open_container(L, &lam_mat5_format); }
