/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Stages around the U-Net, which works at half size. They compute the estimator of Oh
 * et al., factored: take the consistent flash from the photo, smooth what is left with
 * predicted weights, and put the flash's detail back. A predicted filter then returns
 * the photo's own texture from what the smoothing removed. */

#ifndef FG_KERNELS_COMBINE_H
#define FG_KERNELS_COMBINE_H

#include "denoise/stream.h"

enum {
  FG_GUIDED_INPUTS = 48, /* photo, flash frame and two fits; each 2x2 pixels of RGB */
  FG_ALONE_INPUTS = 16,  /* the photo, and zeros */
  FG_NETWORK_OUTPUTS = 64,
  FG_SMOOTHING_PASSES = 3,
  FG_SMOOTH_PLANES = 4, /* RGB, and 1 inside the image */
  FG_CELL_PLANES = 16,  /* for each of 2x2 pixels: RGB, and a luma */
  FG_RESULT_DETAIL = 3, /* after RGB: the luma of the detail taken from the flash frame */
  FG_RESULT_PLANES,
};

static inline int fg_pass_dilation(int pass) {
  return 1 << (FG_SMOOTHING_PASSES - 1 - pass);
}

/* The consistent flash and the flash frame may be absent. */
typedef struct {
  /* The network's input, from the photo, the consistent flash and the flash frame. */
  FgProduceFunc pack;
  /* The network's output as planes: the steering. */
  FgProduceFunc unpack;
  /* From the photo, the consistent flash and the steering: the photo less the flash's detail, as
   * FG_SMOOTH_PLANES of each cell's mean, then FG_CELL_PLANES with that detail's luma. */
  FgProduceFunc subtract;
  /* One 3x3 pass, from the one before and the steering. The reach tells which. */
  FgProduceFunc smooth;
  /* What smoothing removed, from subtract's planes and the last pass. */
  FgProduceFunc removed;
  /* The result, from the photo, subtract's planes, the steering and what was removed. */
  FgProduceFunc combine;
} FgCombineKernels;

FG_DECLARE_KERNELS(FgCombineKernels, fg_combine_kernels)

#endif
