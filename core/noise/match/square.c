/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/match/square.h"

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
