/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "kernels/simd.h"
#include "noise/match/square.h"

/* Eight sums at a time keep the multipliers busy. */
enum { SIDE = FG_BLOCK_SIDE, VECTORS = SIDE / FG_LANES, ROWS = VECTORS < 8 ? 8 / VECTORS : 1 };

static void multiply_turned(const FgSquare left, const FgSquare right, FgSquare out) {
  for (int top = 0; top < SIDE; top += ROWS) {
    vec sums[ROWS][VECTORS] = {0};
    for (int k = 0; k < SIDE; k++)
      FG_UNROLL (i, ROWS)
        FG_UNROLL (j, VECTORS)
          sums[i][j] += left[k][top + i] * vec_load(right[k] + j * FG_LANES);
    FG_UNROLL (i, ROWS)
      FG_UNROLL (j, VECTORS)
        vec_store(out[top + i] + j * FG_LANES, sums[i][j]);
  }
}

static void transform(const FgSquare transposed, const FgSquare in, FgSquare out) {
  FgSquare half;
  multiply_turned(in, transposed, half);
  multiply_turned(half, transposed, out);
}

const FgSquareKernels FG_BUILD(fg_square_kernels) = {transform};
