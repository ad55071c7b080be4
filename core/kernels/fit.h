/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Stages that find the consistent flash: the flash frame's detail, filtered by
 * the kernel that best predicts the photo's detail nearby. The kernel absorbs the
 * photo's blur and what misalignment is left. */

#ifndef FG_KERNELS_FIT_H
#define FG_KERNELS_FIT_H

#include "denoise/stream.h"
#include "kernels/isa.h"

enum {
  FG_FIT_RADIUS = 3,
  FG_FIT_SIDE = 2 * FG_FIT_RADIUS + 1,
  FG_FIT_TAPS = FG_FIT_SIDE * FG_FIT_SIDE,
  FG_FIT_BLOCK = 32,  /* pixels that share one set of sums */
  FG_FIT_WINDOW = 6,  /* blocks across the wide window */
  FG_FIT_KERNELS = 2, /* the wide window's, and what the nearest four blocks add to it */
  FG_FIT_SPAN = 48,   /* a block and the taps around it, in whole vectors */
};

/* A block's planes. Those before FG_SUM_TRUST add up over a window. */
enum {
  FG_SUM_GRAM = 0, /* tap by tap, the lower triangle by rows */
  FG_SUM_CROSS = FG_FIT_TAPS * (FG_FIT_TAPS + 1) / 2,
  FG_SUM_UNEXPLAINED = FG_SUM_CROSS + FG_FIT_TAPS,
  FG_SUM_PIXELS,
  FG_SUM_TRUST,
  FG_SUM_PLANES,
};

enum {
  FG_SUMS_SCRATCH = 2 * FG_FIT_SPAN * FG_FIT_SPAN * FG_MAX_LANES,
  FG_SOLVE_SCRATCH = FG_SUM_PLANES * FG_MAX_LANES,
  FG_APPLY_SCRATCH = 2 * FG_FIT_KERNELS * FG_FIT_TAPS * FG_MAX_LANES,
};

typedef struct {
  /* Each block's sums, from the detail. */
  FgProduceFunc sums;
  /* The kernels at each block's top left corner, from the sums. */
  FgProduceFunc solve;
  /* Red, green and blue through each kernel, from the detail and the kernels. */
  FgProduceFunc apply;
} FgFitKernels;

FG_DECLARE_KERNELS(FgFitKernels, fg_fit_kernels)

#endif
