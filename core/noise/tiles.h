/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Cuts a region into numbered tiles, row by row. */

#ifndef FG_NOISE_TILES_H
#define FG_NOISE_TILES_H

#include "common.h"

typedef struct {
  FlashgrainRect region;
  int width, height;
} FgTiling;

static inline int fg_tiling_count(FgTiling tiling) {
  return fg_ceil_div(tiling.region.width, tiling.width) *
         fg_ceil_div(tiling.region.height, tiling.height);
}

static inline FlashgrainRect fg_tiling_tile(FgTiling tiling, int number) {
  int across = fg_ceil_div(tiling.region.width, tiling.width);
  FlashgrainRect whole = {tiling.region.x + number % across * tiling.width,
                          tiling.region.y + number / across * tiling.height, tiling.width,
                          tiling.height};
  return fg_rect_intersect(whole, tiling.region);
}

#endif
