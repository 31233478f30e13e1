#ifndef LAML_SOLUTION_H
#define LAML_SOLUTION_H

#include "bind/state.h"

/* Holds a lam_solution. */
extern const laml_type laml_solution_type;

#endif
