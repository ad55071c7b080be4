/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* A number for each pixel of a block, or for each of its frequencies. */

#ifndef FG_NOISE_SQUARE_H
#define FG_NOISE_SQUARE_H

#include "kernels/isa.h"

#define FG_BLOCK_SIDE 16

typedef float FgSquare[FG_BLOCK_SIDE][FG_BLOCK_SIDE];

void fg_square_fill(FgSquare square, float value);
void fg_square_add(FgSquare sum, const FgSquare more);

typedef struct {
  /* out = matrix * in * matrix', given the transposed matrix. */
  void (*transform)(const FgSquare transposed, const FgSquare in, FgSquare out);
} FgSquareKernels;

FG_DECLARE_KERNELS(FgSquareKernels, fg_square_kernels)

#endif
