/* What the files of the array binding share. */
#ifndef LAML_ARRAY_PARTS_H
#define LAML_ARRAY_PARTS_H

#include "bind/array.h"

extern const luaL_Reg laml_array_constructors[], laml_array_view_methods[],
    laml_array_take_methods[];

/* Pushes the metatable that all arrays share. */
void laml_push_array_metatable(lua_State *L);

/* These add to the tables on top of the stack: the metatable, and above it the methods. */
void laml_add_array_math(lua_State *L);
void laml_add_array_reductions(lua_State *L);

int laml_array_index(lua_State *L); /* its upvalue is the table of methods */
int laml_array_newindex(lua_State *L);
int laml_array_tostring(lua_State *L);
int laml_array_close(lua_State *L);
bool laml_array_is_closed(lua_State *L, int arg);
int laml_array_where(lua_State *L);
int laml_array_load(lua_State *L);
int laml_array_save(lua_State *L);
int laml_array_spool(lua_State *L);

/* Reads one integer or a list of them, and returns how many. `what` names them in errors. */
int laml_check_integers(lua_State *L, int arg, const char *what, int64_t out[LAM_MAX_RANK]);

/* Checks an axis that counts from 1, and returns it counted from 0. */
int laml_check_axis(lua_State *L, const lam_array *array, lua_Integer axis);

/* Pushes a Lua integer for an integer type. */
void laml_push_item(lua_State *L, lam_dtype dtype, double value);

/* Pushes a contiguous copy. */
lam_array *laml_push_copy(lua_State *L, const lam_array *array, lam_dtype dtype);

/* The items of the array at `arg`, in order. A copy takes its stack slot where one is needed. */
lam_array laml_to_vector(lua_State *L, int arg);

int64_t laml_count_nonzero(lua_State *L, const lam_array *array);

/* Writes the number, table or array at `arg` over `target`, broadcasting it. */
void laml_assign(lua_State *L, const lam_array *target, int arg);

#endif
