/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/match/square.h"

#include <string.h>

enum { SIDE = FG_BLOCK_SIDE };

void fg_square_fill(FgSquare square, float value) {
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++)
      square[v][u] = value;
}

void fg_square_add(FgSquare sum, const FgSquare more) {
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++)
      sum[v][u] += more[v][u];
}

static void multiply_turned(const FgSquare left, const FgSquare right, FgSquare out) {
  for (int i = 0; i < SIDE; i++) {
    float sums[SIDE] = {0};
    for (int k = 0; k < SIDE; k++)
#pragma GCC unroll 1
      for (int j = 0; j < SIDE; j++)
        sums[j] += left[k][i] * right[k][j];
    memcpy(out[i], sums, sizeof sums);
  }
}

void fg_square_transform(const FgSquare transposed, const FgSquare in, FgSquare out) {
  FgSquare half;
  multiply_turned(in, transposed, half);
  multiply_turned(half, transposed, out);
}
