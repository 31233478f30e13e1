/* The values that a batch leaves between the layers of a network. Private to nn/. */
#ifndef LAM_TAPE_H
#define LAM_TAPE_H

#include "nn/network.h"

/* Stage i is the input of layer i. One more stage holds the network's output. */
typedef struct {
  lam_layer_plan plan;
  int64_t width; /* floats in a sample */
  float *values, *gradients, *workspace, *shared;
} lam_stage;

struct lam_tape {
  const lam_network *net;
  bool training;
  double cost, floats;    /* multiplications and memory for each sample */
  double shared;          /* memory for all samples together */
  int64_t scratch;        /* the most that a layer needs on one thread */
  int64_t batch;          /* samples whose inputs are kept */
  int64_t room;           /* samples that the other stages have room for */
  int64_t first, samples; /* the part of the batch that they hold */
  int64_t capacity;       /* of `memory`, which only grows */
  float *memory, *scratches;
  lam_stage stages[];
};

/* A sample that is not finite, and the first stage at which it is not. */
typedef struct {
  int64_t sample;
  int stage;
} lam_fault;

static inline void lam_fault_lower(lam_fault *earliest, lam_fault other) {
  if (other.sample < earliest->sample ||
      (other.sample == earliest->sample && other.stage < earliest->stage))
    *earliest = other;
}

/* NULL if memory runs out. */
lam_tape *lam_tape_create(lam_context *ctx, const lam_network *net);
void lam_tape_free(lam_tape *tape); /* accepts NULL */

/* Follows the shape of one sample of `input` through the layers. */
lam_status lam_tape_plan(lam_context *ctx, lam_tape *tape, const lam_array *input, bool training);

/* Gives the planned stages their memory, and lets the layers prepare what they share. */
lam_status lam_tape_reserve(lam_context *ctx, lam_tape *tape, int64_t batch, int64_t room);

/* Turns to the part of the batch that starts at a multiple of the room. */
void lam_tape_seek(lam_tape *tape, int64_t first);

/* Runs that part forward again, from the inputs that are kept. */
void lam_tape_replay(lam_context *ctx, const lam_tape *tape);

/* How many threads a pass over that many samples can keep busy. */
int lam_tape_threads(const lam_context *ctx, const lam_tape *tape, int64_t samples);

/* Whether every planned stage is an image. */
bool lam_tape_holds_images(const lam_tape *tape);

/* The samples in each range of a training pass. */
int64_t lam_tape_grain(const lam_tape *tape);

/* The values of samples [first, first + count) at a stage; without data before the reservation. */
lam_array lam_tape_view(const lam_tape *tape, int stage, int64_t first, int64_t count);

/* The same samples as a layer sees them, on a worker whose number is below the room. */
lam_pass lam_tape_pass(const lam_context *ctx, const lam_tape *tape, int layer, int64_t first,
                       int64_t count, int worker);

#endif
