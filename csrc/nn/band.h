/* Prediction on images too large to keep at every stage. Private to nn/. */
#ifndef LAM_BAND_H
#define LAM_BAND_H

#include "nn/tape.h"

/* Takes a tape that is planned for images, and gives the bytes that whole images would give.
 * Lowers *fault to the earliest one that it meets. */
lam_status lam_predict_bands(lam_context *ctx, lam_tape *tape, const lam_array *input,
                             float *output, lam_fault *fault);

#endif
