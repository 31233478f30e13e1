/* lamina.core.stl: a map's level set as the bytes of an STL file. */
#include "io/stl.h"

#include <math.h>

#include "bind/array.h"
#include "bind/options.h"

enum { MOST_NODES = 1 << 24 };

static int stl_extrude(lua_State *L) {
  laml_check_keys(L, 2, LAML_NAMES("level", "spacing", "thickness"));
  const lam_array *map = laml_to_contiguous(L, 1, LAM_F32);
  if (map->rank != 2 || lam_min(map->shape[0], map->shape[1]) < 2 ||
      lam_array_count(map) > MOST_NODES)
    laml_raise(L, "expected a map of 2 x 2 to %d nodes, got the shape %s", MOST_NODES,
               lam_array_shape_text(map).text);
  lam_prism prism = {.values = map->data,
                     .rows = map->shape[0],
                     .columns = map->shape[1],
                     .level = laml_check_number(L, 2, "level"),
                     .spacing = laml_check_number(L, 2, "spacing"),
                     .thickness = laml_check_number(L, 2, "thickness")};
  if (fmin(prism.spacing, prism.thickness) <= 0)
    laml_raise(L, "spacing and thickness must be positive");
  size_t size = lam_stl_extrude(&prism, NULL);
  luaL_Buffer bytes;
  lam_stl_extrude(&prism, luaL_buffinitsize(L, &bytes, size));
  luaL_pushresultsize(&bytes, size);
  return 1;
}

int luaopen_lamina_core_stl(lua_State *L) {
  static const luaL_Reg functions[] = {{"extrude", stl_extrude}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
