/* The kernels of the layers that halve and double an image. */
#ifndef LAM_RESAMPLE_H
#define LAM_RESAMPLE_H

#include "nn/layer.h"

typedef enum { LAM_POOL, LAM_UPSAMPLE } lam_resampling;

LAM_KERNEL_DECLARE(void, lam_resample_forward, (lam_resampling method, const lam_pass *pass));
LAM_KERNEL_DECLARE(void, lam_resample_backward, (lam_resampling method, const lam_pass *pass));

#endif
