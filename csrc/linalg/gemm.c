#include "linalg/gemm.h"

void lam_gemm(const lam_context *ctx, const lam_product *product) {
  LAM_DISPATCH(ctx, lam_gemm)(product);
}
