/* lamina.core.editor: libedit's line editor on the standard streams. */
#include <errno.h>
#include <histedit.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "base/memory.h"
#include "bind/state.h"

enum { HISTORY_LENGTH = 1000, COMPLETER_ARG = 3 };

typedef struct {
  EditLine *line;
  History *history;
  lua_State *L; /* like the prompt, valid only during `read` */
  const char *prompt;
} line_editor;

static const laml_type editor_type;

static line_editor *editor_of(EditLine *line) {
  line_editor *editor = NULL;
  el_get(line, EL_CLIENTDATA, &editor);
  return editor;
}

static const char *current_prompt(EditLine *line) { return editor_of(line)->prompt; }

static int call_completer(lua_State *L) {
  const LineInfo *typed = lua_touserdata(L, 2);
  lua_pop(L, 1);
  lua_pushlstring(L, typed->buffer, (size_t)(typed->cursor - typed->buffer));
  lua_call(L, 1, 2);
  return 2;
}

/* Protected, because an error must not jump over libedit and leave the terminal raw. */
static unsigned char complete(EditLine *line, int key) {
  (void)key;
  lua_State *L = editor_of(line)->L;
  lua_settop(L, COMPLETER_ARG);
  lua_pushcfunction(L, call_completer);
  lua_pushvalue(L, COMPLETER_ARG);
  lua_pushlightuserdata(L, (void *)el_line(line));
  if (lua_pcall(L, 2, 2, 0) != LUA_OK) return CC_ERROR;
  if (lua_type(L, -2) == LUA_TSTRING) el_insertstr(line, lua_tostring(L, -2));
  if (lua_type(L, -1) != LUA_TSTRING) return CC_REFRESH;
  printf("\n%s\n", lua_tostring(L, -1));
  return CC_REDISPLAY;
}

static int editor_read(lua_State *L) {
  line_editor *editor = laml_check_object(L, 1, &editor_type);
  editor->prompt = luaL_checkstring(L, 2);
  luaL_checktype(L, COMPLETER_ARG, LUA_TFUNCTION);
  editor->L = L;
  el_resize(editor->line); /* the window may have changed during the last piece of work */
  int count = 0;
  const char *text = el_gets(editor->line, &count);
  if (text) lua_pushstring(L, text);
  else if (count < 0 && errno == EINTR) lua_pushboolean(L, false);
  else lua_pushnil(L);
  return 1;
}

static History *new_history(const char *path) {
  HistEvent event;
  History *entries = history_init();
  if (!entries) return NULL;
  history(entries, &event, H_SETSIZE, HISTORY_LENGTH);
  history(entries, &event, H_SETUNIQUE, 1);
  if (path) history(entries, &event, H_LOAD, path);
  return entries;
}

/* The file is read again first, so that two prompts keep each other's entries. */
static int editor_remember(lua_State *L) {
  line_editor *editor = laml_check_object(L, 1, &editor_type);
  const char *entry = luaL_checkstring(L, 2);
  const char *path = luaL_optstring(L, 3, NULL);
  HistEvent event;
  history(editor->history, &event, H_ENTER, entry);
  History *stored = path ? new_history(path) : NULL;
  if (!stored) return 0;
  history(stored, &event, H_ENTER, entry);
  history(stored, &event, H_SAVE, path);
  history_end(stored);
  return 0;
}

static void release(void *object) {
  line_editor *editor = object;
  if (editor->line) el_end(editor->line);
  if (editor->history) history_end(editor->history);
  lam_free(editor);
}

static void describe(lua_State *L, const void *object) {
  (void)object;
  lua_pushliteral(L, "libedit");
}

static const luaL_Reg methods[] = {
    {"read", editor_read}, {"remember", editor_remember}, {NULL, NULL}};

static const laml_type editor_type = {"lamina.editor", release, describe, methods};

static void configure(line_editor *editor) {
  EditLine *line = editor->line;
  el_set(line, EL_CLIENTDATA, editor);
  el_set(line, EL_PROMPT, current_prompt);
  el_set(line, EL_EDITOR, "emacs");
  el_set(line, EL_SIGNAL, 1); /* while reading, restores the terminal and passes the signal on */
  el_set(line, EL_HIST, history, editor->history);
  /* The narrow call would leak its copies of these strings. */
  el_wset(line, EL_ADDFN, L"lamina-complete", L"Complete a name", complete);
  el_set(line, EL_BIND, "^I", "lamina-complete", NULL);
  el_set(line, EL_BIND, "^R", "em-inc-search-prev", NULL);
  el_set(line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
  el_set(line, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
  el_source(line, NULL);
}

static int editor_open(lua_State *L) {
  const char *path = luaL_optstring(L, 1, NULL);
  line_editor **slot = laml_new_object(L, &editor_type);
  line_editor *editor = *slot = lam_calloc(laml_context(L), 1, sizeof *editor);
  if (editor) editor->history = new_history(path);
  if (editor && editor->history) editor->line = el_init("lamina", stdin, stdout, stderr);
  if (!editor || !editor->line) laml_raise(L, "not enough memory for the line editor");
  configure(editor);
  return 1;
}

static int editor_window(lua_State *L) {
  struct winsize size;
  if (ioctl(fileno(stdout), TIOCGWINSZ, &size) != 0 || !size.ws_col || !size.ws_row) return 0;
  lua_pushinteger(L, size.ws_col);
  lua_pushinteger(L, size.ws_row);
  return 2;
}

int luaopen_lamina_core_editor(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"open", editor_open}, {"window", editor_window}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
