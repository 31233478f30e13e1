/* Ctrl-C for the prompt. Only the executable links this: a library leaves signals to its host. */
#ifndef LAML_INTERRUPT_H
#define LAML_INTERRUPT_H

#include <lua.h>

/* Lets `require` find lamina.core.interrupt. SIGINT keeps its action until `catch` is called. */
void laml_offer_interrupt(lua_State *L);

#endif
