/* lamina.core.hdf5: the arrays in HDF5 files and in MAT-files of version 7.3. */
#include "bind/container.h"

int luaopen_lamina_core_hdf5(lua_State *L) { return laml_open_container(L, &lam_hdf5_format); }
