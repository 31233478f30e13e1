#include "nn/activation.h"

static void forward(const lam_pass *pass) {
  LAM_DISPATCH(pass->ctx, lam_activation_forward)(pass->layer->kind->variant, pass);
}

static void backward(const lam_pass *pass) {
  LAM_DISPATCH(pass->ctx, lam_activation_backward)(pass->layer->kind->variant, pass);
}

const lam_layer_kind lam_relu = {
    .name = "relu", .variant = LAM_RELU, .forward = forward, .backward = backward};
const lam_layer_kind lam_tanh = {
    .name = "tanh", .variant = LAM_TANH, .forward = forward, .backward = backward};
const lam_layer_kind lam_sigmoid = {
    .name = "sigmoid", .variant = LAM_SIGMOID, .forward = forward, .backward = backward};
const lam_layer_kind lam_silu = {
    .name = "silu", .variant = LAM_SILU, .forward = forward, .backward = backward};
