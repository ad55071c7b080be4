/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Where each point of the photo lies in the flash frame, and the flash frame seen through that.
 * A pixel's centre is at its coordinates plus a half. */

#ifndef FG_WARP_H
#define FG_WARP_H

#include "common.h"

typedef float FgPoint __attribute__((vector_size(8), aligned(4)));

/* A grid of at least 2x2 nodes, interpolated linearly. Without nodes, nothing moves. */
typedef struct {
  FgPoint origin; /* the first node's place in the photo */
  float spacing;
  int columns, rows;
  FgPoint *nodes;
  float magnification; /* the flash frame's pixels to one of the photo's */
} FgWarp;

static inline FgPoint fg_warp_point(const FgWarp *warp, FgPoint point) {
  if (!warp->nodes)
    return point;
  FgPoint at = (point - warp->origin) * (1 / warp->spacing);
  int column = CLAMP((int)at[0], 0, warp->columns - 2), row = CLAMP((int)at[1], 0, warp->rows - 2);
  const FgPoint *above = warp->nodes + (gsize)row * warp->columns + column;
  const FgPoint *below = above + warp->columns;
  FgPoint left = above[0] + (at[1] - (float)row) * (below[0] - above[0]);
  FgPoint right = above[1] + (at[1] - (float)row) * (below[1] - above[1]);
  return left + (at[0] - (float)column) * (right - left);
}

/* For one thread at a time. */
typedef struct {
  const FlashgrainSource *flash;
  const FgWarp *warp;
  double scale;
  gboolean out_of_memory;
} FgWarped;

/* The flash frame in the pixels of the scaled photo, transparent where it has nothing. */
FlashgrainSource fg_warped_source(FgWarped *warped, FlashgrainRect bounds);

#endif
