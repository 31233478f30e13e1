/* The number type of a `*.lanes.c` file. Systems that share a sparsity pattern go through the same
 * operations, so each takes one lane of a vector and the code reads as if it solved one system.
 * The build compiles such a file three times for each instruction set:
 *
 *   f32      a vector of floats
 *   f64      a vector of doubles
 *   single   one double, for a system that comes alone */
#ifndef LAM_LANES_H
#define LAM_LANES_H

#include "base/simd.h"

/* `lanes` holds one number of every system. `doubles` holds as many of them as fit in f64. */
#if defined(LAM_LANES_single)
#define LAM_LANES(name) LAM_KERNEL(name##_single)
typedef double real, lanes, doubles;
#elif defined(LAM_LANES_f64)
#define LAM_LANES(name) LAM_KERNEL(name##_f64)
typedef double real;
typedef lam_vf64 lanes, doubles;
#else
#define LAM_LANES(name) LAM_KERNEL(name##_f32)
typedef float real;
typedef lam_vf32 lanes;
typedef lam_vf64 doubles;
#endif

#define LANES ((int)(sizeof(lanes) / sizeof(real)))
#define DOUBLE_LANES ((int)(sizeof(doubles) / sizeof(double)))

/* Lane i of a variable of either type. */
#if defined(LAM_LANES_single)
#define LANE(v, i) (&(v))[i]
#else
#define LANE(v, i) (v)[i]
#endif

#endif
