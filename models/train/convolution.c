/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The core's 3x3 convolution and its weight gradient, on batches of patches: about three
 * times as fast as PyTorch's on a processor. Tensors are [patch][row][column][channel]. */

#include "common.h"
#include "kernels/product.h"
#include "kernels/winograd.h"
#include "vectorised.h"

#include <string.h>

typedef struct {
  int patches, height, width; /* both sides are multiples of FG_TILE */
  int inputs, outputs;
} Shape;

typedef void (*BatchFunc)(const FgTile *tiles, int count, gpointer data);

static void copy_inside_border(const Shape *shape, const float *from, float *padded) {
  gsize row = (gsize)shape->width * shape->inputs, stride = row + 2 * (gsize)shape->inputs;
  for (gsize y = 0; y < (gsize)shape->height; y++)
    memcpy(padded + (y + 1) * stride + shape->inputs, from + y * row, sizeof(float) * row);
}

static void for_each_batch(const Shape *shape, const float *in, const float *add, float *out,
                           BatchFunc func, gpointer data) {
  gsize height = shape->height, width = shape->width, across = width / FG_TILE;
  gsize per_patch = across * (height / FG_TILE), total = per_patch * shape->patches;
  gsize slots = FG_TILE_BATCH / per_patch + 2, slot = (height + 2) * (width + 2) * shape->inputs;
  g_autofree float *ring = g_new0(float, slots *slot);
  FgTile tiles[FG_TILE_BATCH];
  for (gsize i = 0; i < total; i++) {
    gsize patch = i / per_patch, y = i % per_patch / across * FG_TILE, x = i % across * FG_TILE;
    float *padded = ring + patch % slots * slot;
    if (i % per_patch == 0)
      copy_inside_border(shape, in + patch * height * width * shape->inputs, padded);
    FgTile *tile = &tiles[i % FG_TILE_BATCH];
    for (gsize row = 0; row < FG_TILE_READ; row++)
      tile->in[row] = padded + ((y + row) * (width + 2) + x) * shape->inputs;
    for (gsize row = 0; row < FG_TILE; row++) {
      gsize at = ((patch * height + y + row) * width + x) * shape->outputs;
      tile->add[row] = add ? add + at : NULL;
      tile->out[row] = out + at;
    }
    if (i + 1 == total || (i + 1) % FG_TILE_BATCH == 0)
      func(tiles, (int)(i % FG_TILE_BATCH) + 1, data);
  }
}

typedef struct {
  FgConvolution convolution;
  FgIsa isa;
  float *scratch;
} Job;

static void convolve_batch(const FgTile *tiles, int count, gpointer data) {
  Job *job = data;
  fg_winograd_kernels(job->isa)->convolve(&job->convolution, tiles, count, job->scratch);
}

/* points holds FG_TILE_POINTS matrices, and is overwritten. add may be NULL. */
FLASHGRAIN_API gboolean bridge_convolve(const Shape *shape, const float *in, const float *taps,
                                        float *points, float *bias, const float *add, float *out) {
  Job job = {{shape->inputs, shape->outputs, points, bias, FALSE}, fg_isa(), NULL};
  job.scratch = fg_try_alloc0(sizeof(float) * fg_winograd_scratch(&job.convolution));
  gboolean ready = job.scratch && fg_product_prepare(job.isa, NULL);
  if (ready) {
    fg_winograd_kernels(job.isa)->transform_weights(&job.convolution, taps);
    for_each_batch(shape, in, add, out, convolve_batch, &job);
  }
  fg_free(job.scratch);
  return ready;
}

typedef float Channels __attribute__((vector_size(32), aligned(4), may_alias));
enum { CHANNELS = sizeof(Channels) / sizeof(float) };

/* The transpose of the convolution's last transform. */
static inline __attribute__((always_inline)) void spread(const Channels *in, gsize in_stride,
                                                         Channels *out, gsize out_stride) {
  Channels a = in[0], b = in[in_stride], c = in[2 * in_stride], d = in[3 * in_stride];
  out[0] = a;
  out[out_stride] = (a + c) + (b + d);
  out[2 * out_stride] = (a + c) - (b + d);
  out[3 * out_stride] = (a + 4 * c) + (2 * b + 8 * d);
  out[4 * out_stride] = (a + 4 * c) - (2 * b + 8 * d);
  out[5 * out_stride] = d;
}

VECTORISED static void transform_gradient(const FgTile *tile, gsize groups, Channels *points,
                                          gsize stride) {
  for (gsize group = 0; group < groups; group++) {
    Channels rows[FG_TILE][FG_TILE_READ];
    for (int y = 0; y < FG_TILE; y++)
      spread((Channels *)tile->out[y] + group, groups, rows[y], 1);
    for (gsize x = 0; x < FG_TILE_READ; x++)
      spread(&rows[0][x], FG_TILE_READ, points + x * FG_TILE_READ * stride + group, stride);
  }
}

static void accumulate_batch(const FgTile *tiles, int count, gpointer data) {
  Job *job = data;
  int inputs = job->convolution.inputs, outputs = job->convolution.outputs;
  gsize stride = fg_point_stride(MAX(inputs, outputs));
  float *seen = job->scratch, *wanted = seen + FG_TILE_POINTS * stride;
  fg_winograd_kernels(job->isa)->transform_inputs(tiles, count, inputs, seen, stride);
  for (gssize i = 0; i < count; i++)
    transform_gradient(&tiles[i], outputs / CHANNELS, (Channels *)(wanted + i * outputs),
                       stride / CHANNELS);
  for (gsize point = 0; point < FG_TILE_POINTS; point++)
    fg_product_kernels(job->isa)->multiply(&(FgProduct){
        inputs, count, outputs, seen + point * stride, 1, inputs, wanted + point * stride,
        job->convolution.weights + point * inputs * outputs, TRUE});
}

/* Adds the gradient of the transformed weights to points. */
FLASHGRAIN_API gboolean bridge_weight_gradient(const Shape *shape, const float *in, float *gradient,
                                               float *points) {
  Job job = {{shape->inputs, shape->outputs, points, NULL, FALSE}, fg_isa(), NULL};
  job.scratch = fg_try_alloc0(2 * sizeof(float) * fg_winograd_scratch(&job.convolution));
  gboolean ready = job.scratch && fg_product_prepare(job.isa, NULL);
  if (ready)
    for_each_batch(shape, in, NULL, gradient, accumulate_batch, &job);
  fg_free(job.scratch);
  return ready;
}
