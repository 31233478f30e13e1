/* What lamina.stats takes from the histogram binding. */
#ifndef LAML_HISTOGRAM_H
#define LAML_HISTOGRAM_H

#include "bind/state.h"

/* stats.histograms(values, options) */
int laml_histograms(lua_State *L);

#endif
