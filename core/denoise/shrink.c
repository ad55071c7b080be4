/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "denoise/shrink.h"

#include <string.h>

#define PIXELS_PER_READ 32768
/* Sums of values up to this cannot overflow. */
#define LARGEST 1e20F

static inline FgQuad weigh(FgQuad pixel) {
  typedef gint32 Bits __attribute__((vector_size(16)));
  typedef gint64 Halves __attribute__((vector_size(16)));
  FgQuad least = {-LARGEST, -LARGEST, -LARGEST, 0};
  Halves usable = (Halves)((pixel > least) & (pixel < LARGEST));
  if ((usable[0] & usable[1]) != -1)
    return (FgQuad){0};
  return (FgQuad)((Bits)pixel & (Bits){-1, -1, -1, 0}) + (FgQuad){0, 0, 0, 1};
}

static void add_row(const FgQuad *in, int x, int width, int factor, FgQuad *out) {
  const FgQuad *end = in + width;
  for (int count = (fg_floor_div(x, factor) + 1) * factor - x; in < end; count = factor, out++) {
    FgQuad sum = *out;
    for (const FgQuad *stop = in + MIN(count, end - in); in < stop; in++)
      sum += weigh(*in);
    *out = sum;
  }
}

static void for_each_pixel(const FlashgrainBuffer *region, FgQuad (*change)(FgQuad)) {
  for (int y = 0; y < region->rect.height; y++) {
    FgQuad *row = (FgQuad *)(region->pixels + y * region->stride);
    for (int x = 0; x < region->rect.width; x++)
      row[x] = change(row[x]);
  }
}

static FgQuad mean(FgQuad sum) {
  return sum / MAX(sum[3], 1);
}

gboolean fg_read_shrunk(const FlashgrainSource *source, int factor,
                        const FlashgrainBuffer *region) {
  FlashgrainRect rect = region->rect;
  if (factor == 1) {
    source->read(region, source->data);
    for_each_pixel(region, weigh);
    return TRUE;
  }
  FlashgrainRect area = fg_rect_intersect(
      (FlashgrainRect){rect.x * factor, rect.y * factor, rect.width * factor, rect.height * factor},
      source->bounds);
  int rows = CLAMP(PIXELS_PER_READ / MAX(area.width, 1), 1, area.height);
  g_autofree float *pixels = g_try_new(float, (gsize)4 * area.width * rows);
  if (!pixels)
    return FALSE;
  for (int y = 0; y < rect.height; y++)
    memset(region->pixels + y * region->stride, 0, sizeof(FgQuad) * rect.width);
  for (int top = area.y; top < area.y + area.height; top += rows) {
    FlashgrainBuffer band = {pixels,
                             4 * (gsize)area.width,
                             {area.x, top, area.width, MIN(rows, area.y + area.height - top)}};
    source->read(&band, source->data);
    for (int y = top; y < top + band.rect.height; y++)
      add_row((FgQuad *)fg_buffer_pixel(&band, area.x, y), area.x, area.width, factor,
              (FgQuad *)fg_buffer_pixel(region, rect.x, fg_floor_div(y, factor)));
  }
  for_each_pixel(region, mean);
  return TRUE;
}
