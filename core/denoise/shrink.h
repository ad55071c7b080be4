/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Reads an image at a whole fraction of its size, as means of squares of pixels. */

#ifndef FG_SHRINK_H
#define FG_SHRINK_H

#include "common.h"

static inline FlashgrainRect fg_shrunk_bounds(FlashgrainRect bounds, int factor) {
  int x = fg_floor_div(bounds.x, factor), y = fg_floor_div(bounds.y, factor);
  return (FlashgrainRect){x, y, fg_ceil_div(bounds.x + bounds.width, factor) - x,
                          fg_ceil_div(bounds.y + bounds.height, factor) - y};
}

/* Fills a region inside the shrunk bounds. Alpha is 1, or the whole pixel is 0 where
 * nothing was usable. Returns FALSE if memory ran out. */
gboolean fg_read_shrunk(const FlashgrainSource *source, int factor, const FlashgrainBuffer *region);

#endif
