/* Builds a mesh from arrays of numbers that count from 1. */
#include "bind/array.h"
#include "bind/mesh.h"
#include "bind/options.h"
#include "mesh/group.h"

/* Replaces the numbers on top of the stack by indices from 0. `owner` names them in an error. */
static const lam_array *to_indices(lua_State *L, const char *owner, const char *what,
                                   int64_t limit) {
  int arg = lua_gettop(L);
  if (!lua_istable(L, arg) && !laml_test_array(L, arg))
    laml_raise(L, "%s needs an array of %s numbers, got %s", owner, what, luaL_typename(L, arg));
  const lam_array *given = laml_to_contiguous(L, arg, LAM_F64);
  const lam_array *indices = laml_new_array(L, LAM_I32, given->rank, given->shape);
  for (int64_t i = 0, count = lam_array_count(given); i < count; i++) {
    double number = ((const double *)given->data)[i];
    if (!(number >= 1 && number <= (double)limit) || number != (int32_t)number)
      laml_raise(L, "%s has %s %.14g, but the mesh's are numbered 1 to %" PRId64, owner, what,
                 number, limit);
    ((int32_t *)indices->data)[i] = (int32_t)number - 1;
  }
  lua_replace(L, arg);
  return indices;
}

/* Leaves what the blocks point into on the stack. */
static void read_blocks(lua_State *L, lam_mesh_parts *parts) {
  int list = laml_push_required(L, 1, "elements");
  if (!lua_istable(L, list)) laml_bad_option(L, "elements", "a list of blocks");
  parts->block_count = (int64_t)lua_rawlen(L, list);
  lam_block *blocks = lua_newuserdatauv(L, (size_t)parts->block_count * sizeof *blocks, 0);
  parts->blocks = blocks;
  lua_newtable(L);
  for (int64_t b = 0; b < parts->block_count; b++, lua_pop(L, 1)) {
    const char *owner = laml_push_format(L, "block %" PRId64 " of the elements", b + 1);
    lua_rawgeti(L, list, b + 1);
    const lam_array *block = to_indices(L, owner, "node", parts->nodes);
    if (block->rank != 2 || !lam_is_element(block->shape[1]))
      laml_raise(L, "%s must have the shape elements x 3, 4, 6, 8 or 9, got %s", owner,
                 lam_array_shape_text(block).text);
    blocks[b] = (lam_block){block->shape[0], (int)block->shape[1], block->data};
    lua_rawseti(L, -3, b + 1);
  }
}

typedef lam_status adder(lam_context *ctx, lam_mesh *mesh, lam_listing listing);

/* The option is a list of pairs of a name and its numbers. */
static void add_groups(lua_State *L, lam_mesh *mesh, const char *option, const char *kind,
                       adder *add) {
  int list = laml_push_required(L, 1, option);
  luaL_checktype(L, list, LUA_TTABLE);
  bool of_elements = add == lam_mesh_add_region;
  for (int i = 1; lua_rawgeti(L, list, i) == LUA_TTABLE; i++, lua_settop(L, list)) {
    lua_rawgeti(L, list + 1, 1);
    const char *name = luaL_checkstring(L, -1);
    const char *owner = laml_push_format(L, "%s '%s'", kind, name);
    lua_rawgeti(L, list + 1, 2);
    const lam_array *numbers = to_indices(L, owner, of_elements ? "element" : "node",
                                          of_elements ? mesh->elements : mesh->nodes);
    int64_t width = numbers->rank == 1 ? 1 : numbers->shape[1];
    bool segments = add == lam_mesh_add_edge;
    if (numbers->rank > 2 || width < 1 || width > (segments ? 3 : 1))
      laml_raise(L, "%s must be %s, got the shape %s", owner,
                 segments ? "segments x 2 or 3" : "a list", lam_array_shape_text(numbers).text);
    lam_listing listing = {name, numbers->shape[0], (int)width, numbers->data};
    laml_check(L, add(laml_context(L), mesh, listing));
  }
  lua_settop(L, list - 1);
}

int laml_mesh_create(lua_State *L) {
  laml_check_keys(L, 1, LAML_NAMES("nodes", "elements", "regions", "edges", "points", "shape"));
  const lam_array *nodes = laml_to_contiguous(L, laml_push_required(L, 1, "nodes"), LAM_F64);
  if (nodes->rank != 2 || nodes->shape[1] != 2 || nodes->shape[0] > LAM_MAX_NODES)
    laml_raise(L, "nodes must have the shape nodes x 2, with at most %d nodes, got %s",
               LAM_MAX_NODES, lam_array_shape_text(nodes).text);
  lam_mesh_parts parts = {.nodes = nodes->shape[0], .node = nodes->data};
  double shape[2] = {0, 0};
  laml_opt_numbers(L, 1, "shape", 2, shape);
  for (int i = 0; i < 2; i++)
    luaL_argcheck(L, shape[i] >= 0 && shape[i] <= LAM_MAX_ELEMENTS, 1, "shape out of range");
  parts.rows = (int32_t)shape[0];
  parts.columns = (int32_t)shape[1];
  read_blocks(L, &parts);
  lam_mesh **mesh = laml_new_object(L, &laml_mesh_type);
  laml_check(L, lam_mesh_create(laml_context(L), &parts, mesh));
  add_groups(L, *mesh, "regions", "region", lam_mesh_add_region);
  add_groups(L, *mesh, "edges", "edge", lam_mesh_add_edge);
  add_groups(L, *mesh, "points", "point set", lam_mesh_add_points);
  return 1;
}
