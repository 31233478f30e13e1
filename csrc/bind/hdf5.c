/* lamina.core.hdf5: the arrays in HDF5 files and in MAT-files of version 7.3. */
#include <hdf5.h>

#include "bind/container.h"

int luaopen_lamina_core_hdf5(lua_State *L) {
  H5open(); /* it takes milliseconds, which every child process would spend again */
  return laml_open_container(L, &lam_hdf5_format);
}
