/* What every binding shares: the Lua state's context, and objects that own core memory. */
#ifndef LAML_STATE_H
#define LAML_STATE_H

#include <lauxlib.h>
#include <lua.h>

#include "base/context.h"

/* Made on first use; closing the state releases it after every object. */
lam_context *laml_context(lua_State *L);

/* Raises the context's message unless `status` is LAM_OK. Also tells the collector how much native
 * memory has been taken, so that forgotten objects are collected in time. */
void laml_check(lua_State *L, lam_status status);

/* Seconds on a clock that never goes back. */
double laml_clock(void);

/* Comes before Lua is asked for a block of this size. Raises if that is past the memory limit, and
 * collects garbage if enough has gathered. */
void laml_make_room(lua_State *L, double bytes);

/* Raises like luaL_error, with printf's formats. */
_Noreturn void laml_raise(lua_State *L, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* lua_pushfstring with printf's formats, for texts of up to a few lines. */
const char *laml_push_format(lua_State *L, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A file name: a string without a zero byte. Raises where files are forbidden. */
const char *laml_check_path(lua_State *L, int arg);

/* lua_call, as a binding must use it for a script's function. */
void laml_call(lua_State *L, int arguments, int results);

/* Whether the running code may have interrupted a binding: as its callback, or as a finaliser at
 * one of its allocations. Closing then only marks an object, and leaves its memory to the
 * collector. So a checked pointer stays valid for as long as its userdata is on the stack. */
bool laml_is_interrupting(lua_State *L);

/* A kind of object. Its userdata get __gc, __close, __tostring and a close method. */
typedef struct {
  const char *name;              /* such as "lamina.mesh" */
  void (*release)(void *object); /* never given NULL */
  /* Pushes the string that __tostring shows in brackets after the name. */
  void (*describe)(lua_State *L, const void *object);
  const luaL_Reg *methods;
} laml_type;

/* Pushes an empty object and returns its slot, for a core constructor to fill. From then on the
 * userdata frees what the slot holds. Its one user value is the binding's to use. */
void *laml_new_object(lua_State *L, const laml_type *type);

/* Raises on another type, or on a closed object. */
void *laml_check_object(lua_State *L, int arg, const laml_type *type);

/* NULL for another type; raises on a closed object. */
void *laml_test_object(lua_State *L, int arg, const laml_type *type);

#endif
