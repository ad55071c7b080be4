/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Catmull-Rom interpolation of the flash frame. */

#ifndef FG_KERNELS_RESAMPLE_H
#define FG_KERNELS_RESAMPLE_H

#include "denoise/warp.h"
#include "kernels/isa.h"

#define FG_RESAMPLE_REACH 2

typedef struct {
  /* padded repeats the frame's edges for FG_RESAMPLE_REACH pixels. Points outside the frame, or
   * among its transparent pixels, become transparent. */
  void (*sample)(const FlashgrainBuffer *padded, const FgPoint *points, int count, FgQuad *out);
} FgResampleKernels;

FG_DECLARE_KERNELS(FgResampleKernels, fg_resample_kernels)

#endif
