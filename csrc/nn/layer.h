/* The interface of every layer. A new kind takes one file, and one entry in layer.c.
 *
 * A layer holds no state between calls and starts no threads. The network owns all memory, and
 * hands ranges of samples to its threads; a sample's results must not depend on its range. */
#ifndef LAM_LAYER_H
#define LAM_LAYER_H

#include "base/array.h"
#include "base/random.h"

enum { LAM_MAX_SETTINGS = 6, LAM_MAX_PARAMETERS = 4, LAM_MAX_FEATURES = 1 << 24 };
enum { LAM_MAX_WINDOW = 31 };

/* The axes of a sample that is an image. */
enum { LAM_ROWS, LAM_COLS, LAM_CHANNELS, LAM_IMAGE_RANK };

/* The shape of one sample or one parameter. */
typedef struct {
  int rank;
  int64_t size[LAM_MAX_RANK - 1];
} lam_shape;

int64_t lam_shape_count(const lam_shape *shape);

/* One argument of a layer's constructor. */
typedef struct {
  const char *name;
  enum {
    LAM_SETTING_COUNT,    /* 1..LAM_MAX_FEATURES */
    LAM_SETTING_FRACTION, /* [0, 1) */
    LAM_SETTING_WINDOW,   /* odd, 1..LAM_MAX_WINDOW */
    LAM_SETTING_SPAN,     /* 2..LAM_MAX_FEATURES; an option, given by name after the others */
  } range;
} lam_setting;

typedef struct {
  const char *name;
  lam_shape shape;
  double spread;  /* it starts uniform in (-spread, spread) */
  int64_t offset; /* into the network's weights and gradients; the network sets it */
} lam_parameter;

typedef struct lam_layer_kind lam_layer_kind;

typedef struct {
  const lam_layer_kind *kind;
  double settings[LAM_MAX_SETTINGS]; /* NaN for an option that was left out */
  int parameter_count;
  lam_parameter parameters[LAM_MAX_PARAMETERS];
} lam_layer;

/* What a layer makes of one sample. It arrives filled in for a layer that keeps the shape. */
typedef struct {
  bool training;
  bool last_step_only; /* the next layer reads no other, so the output may be cut to that step */
  lam_isa isa;         /* for kernels whose width shapes the workspace */
  lam_shape input, output;
  int64_t workspace; /* floats that last from `forward` to the end of the backward pass */
  int64_t shared;    /* more of them, that serve all samples together */
  int64_t scratch;   /* floats that last for one call, on each thread */
  double cost;       /* multiplications, roughly; decides whether threads pay */
  /* Of images: */
  int zoom;      /* 1 if the layer doubles the rows and columns, -1 if it halves them */
  int64_t reach; /* rows that it reads above and below the one it writes */
  int64_t step;  /* a band of its output must start at a multiple of this row */
  /* Given to a join: */
  lam_shape skipped; /* its second input */
  int branch_zoom;   /* the sum over the layers that were skipped */
} lam_layer_plan;

/* A range of samples on its way through a layer. Buffers are contiguous, and start at the range. */
typedef struct {
  const lam_context *ctx;
  const lam_layer *layer;
  const lam_layer_plan *plan;
  int64_t first, samples; /* the range, within its batch */
  const float *weights[LAM_MAX_PARAMETERS];
  const float *input, *skipped;
  int64_t above, below; /* rows of the input beyond the plan's, if that is a band of an image */
  float *output, *workspace, *shared, *scratch;
  /* In training only: */
  const float *output_gradient;
  float *input_gradient; /* NULL in the first layer with parameters, where the backward pass ends */
  float *skipped_gradient;
  float *gradients[LAM_MAX_PARAMETERS];
  bool accumulate;   /* add to them: these samples are not the first of their batch */
  lam_stream stream; /* the layer's own */
  uint64_t batch;    /* counts the network's training batches */
} lam_pass;

struct lam_layer_kind {
  const char *name;
  int variant;                                /* tells apart kinds that share their functions */
  bool reads_last_step;                       /* and no other step of its input */
  lam_setting settings[LAM_MAX_SETTINGS + 1]; /* ended by one without a name */
  /* Lists the parameters. NULL if there are none. */
  void (*declare)(lam_layer *layer);
  /* Amends the uniform first weights, given all of the network's. May be NULL. */
  void (*initialise)(const lam_layer *layer, float *weights);
  /* Checks plan->input and fills in the rest. NULL if there is nothing to change. */
  lam_status (*plan)(lam_context *ctx, const lam_layer *layer, lam_layer_plan *plan);
  /* Fills the shared memory from the weights, before any range starts. May be NULL. */
  void (*prepare)(const lam_pass *pass);
  void (*forward)(const lam_pass *pass);
  /* Writes the input's gradient, and leaves in the workspace what `differentiate` needs. */
  void (*backward)(const lam_pass *pass);
  /* Of a join only: adds to the gradient of its second input, once the branch has written it. */
  void (*backward_skipped)(const lam_pass *pass);
  /* Given all samples on the tape, writes share `part` of `parts` of the parameters' gradients. The
   * shares divide the parameters, never the samples, so their number changes no sum. */
  void (*differentiate)(const lam_pass *pass, int part, int parts);
};

/* Every kind, then NULL. */
extern const lam_layer_kind *const lam_layer_kinds[];

/* Ends a skip connection. Its one setting counts the layers before it that form the branch. */
extern const lam_layer_kind lam_join;

/* That count, or 0 for a layer of another kind. */
int lam_layer_branch(const lam_layer *layer);

/* For the plan of a layer that takes only images. */
lam_status lam_layer_expect_image(lam_context *ctx, const lam_layer_plan *plan);

/* How many settings there are, and how many of them are not options. */
int lam_layer_setting_count(const lam_layer_kind *kind);
int lam_layer_argument_count(const lam_layer_kind *kind);

/* Checks the settings and describes a layer. There is nothing to release. */
lam_status lam_layer_init(lam_context *ctx, const lam_layer_kind *kind, const double settings[],
                          lam_layer *layer);

/* The layer as it is written in Lua, such as "linear(100, 150)". */
typedef struct {
  char text[160];
} lam_layer_text;
lam_layer_text lam_layer_describe(const lam_layer *layer);

#endif
