/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* 3x3 convolution by Winograd's F(4x4, 3x3): 36 products for each 4x4 tile instead of 144.
 * A pixel's channels lie together, and their number is a multiple of FG_MAX_LANES. */

#ifndef FG_KERNELS_WINOGRAD_H
#define FG_KERNELS_WINOGRAD_H

#include "kernels/isa.h"

enum {
  FG_TILE = 4,
  FG_TILE_READ = FG_TILE + 2,
  FG_TILE_POINTS = FG_TILE_READ * FG_TILE_READ,
  FG_TILE_BATCH = 24,
};

#define FG_GATE_SLOPE (2.F / 3)

typedef struct {
  int inputs, outputs;
  float *weights; /* [point][input][output] */
  float *bias;
  gboolean gated; /* the result z becomes z/2 + (x + z/2) * clamp(slope * z, -1, 1), for input x */
} FgConvolution;

/* The first pixel of each row. The input begins one pixel above and left of the output. */
typedef struct {
  const float *in[FG_TILE_READ];
  const float *add[FG_TILE]; /* added to the result, unless the first is NULL */
  float *out[FG_TILE];
} FgTile;

/* Floats from one point's matrix to the next. The extra keeps them in different cache sets. */
static inline gsize fg_point_stride(int channels) {
  return (gsize)FG_TILE_BATCH * channels + FG_MAX_LANES;
}

static inline gsize fg_winograd_scratch(const FgConvolution *convolution) {
  return (FG_TILE_POINTS + 1) * fg_point_stride(MAX(convolution->inputs, convolution->outputs));
}

typedef struct {
  /* Fills the convolution's weights from [row][column][input][output]. */
  void (*transform_weights)(const FgConvolution *convolution, const float *taps);
  /* Writes [point][tile][channel]. */
  void (*transform_inputs)(const FgTile *tiles, int count, int channels, float *points,
                           gsize point_stride);
  /* Up to FG_TILE_BATCH tiles. */
  void (*convolve)(const FgConvolution *convolution, const FgTile *tiles, int count,
                   float *scratch);
} FgWinogradKernels;

FG_DECLARE_KERNELS(FgWinogradKernels, fg_winograd_kernels)

#endif
