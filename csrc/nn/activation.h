/* The kernels of the layers that apply one function to each item. */
#ifndef LAM_ACTIVATION_H
#define LAM_ACTIVATION_H

#include "nn/layer.h"

typedef enum { LAM_RELU, LAM_TANH, LAM_SIGMOID, LAM_SILU } lam_activation;

LAM_KERNEL_DECLARE(void, lam_activation_forward, (lam_activation function, const lam_pass *pass));
LAM_KERNEL_DECLARE(void, lam_activation_backward, (lam_activation function, const lam_pass *pass));

#endif
