/* Readers for a constructor's table of options, at stack index `arg`. Each raises, naming the
 * option, on a wrong type. `check` readers also raise on a missing option. Access is raw. */
#ifndef LAML_OPTIONS_H
#define LAML_OPTIONS_H

#include "bind/state.h"

/* A NULL-terminated list of names. */
#define LAML_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Raises on a key that is not in `known`, suggesting the nearest. Puts an empty table in place of
 * a missing argument, so call it before pushing anything. */
void laml_check_keys(lua_State *L, int arg, const char *const known[]);

/* The index of `name` in `known`. Otherwise raises "unknown <what> ...", with a suggestion. */
int laml_find_name(lua_State *L, const char *what, const char *name, const char *const known[]);

/* Pushes the option's value and returns its Lua type, LUA_TNIL if it is absent. */
int laml_push_option(lua_State *L, int arg, const char *key);

/* Pushes the option's value, which must be there, and returns its stack index. */
int laml_push_required(lua_State *L, int arg, const char *key);

bool laml_has_option(lua_State *L, int arg, const char *key);

/* Raises "option 'key' must be <expected>, got ...", about the value on top of the stack. */
_Noreturn void laml_bad_option(lua_State *L, const char *key, const char *expected);

/* Numbers must be finite. */
double laml_check_number(lua_State *L, int arg, const char *key);
double laml_opt_number(lua_State *L, int arg, const char *key, double fallback);

int64_t laml_check_integer(lua_State *L, int arg, const char *key);
int64_t laml_opt_integer(lua_State *L, int arg, const char *key, int64_t fallback);

bool laml_opt_boolean(lua_State *L, int arg, const char *key, bool fallback);

/* The string lives as long as the table holds it. */
const char *laml_opt_string(lua_State *L, int arg, const char *key, const char *fallback);

/* The index of the option's value in `choices`. */
int laml_opt_choice(lua_State *L, int arg, const char *key, int fallback,
                    const char *const choices[]);

/* Reads a list of exactly `count` finite numbers. Returns false if the option is absent. */
bool laml_opt_numbers(lua_State *L, int arg, const char *key, int count, double out[]);

/* Checks the option `sample`, which counts from 1, and returns the number of its random stream. */
uint32_t laml_check_sample(lua_State *L, int64_t sample);

#endif
