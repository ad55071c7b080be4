/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Pixels held in memory: as a source and as a sink. */

#include "common.h"

#include <string.h>

static void copy_rect(const FlashgrainBuffer *from, const FlashgrainBuffer *to,
                      FlashgrainRect rect) {
  for (int y = rect.y; y < rect.y + rect.height; y++)
    memcpy(fg_buffer_pixel(to, rect.x, y), fg_buffer_pixel(from, rect.x, y),
           sizeof(float) * 4 * rect.width);
}

static void read_buffer(const FlashgrainBuffer *region, gpointer buffer) {
  copy_rect(buffer, region, region->rect);
}

static void write_buffer(const FlashgrainBuffer *region, gpointer buffer) {
  copy_rect(region, buffer, region->rect);
}

FlashgrainSource flashgrain_buffer_source(const FlashgrainBuffer *buffer) {
  return (FlashgrainSource){buffer->rect, read_buffer, (gpointer)buffer};
}

FlashgrainSink flashgrain_buffer_sink(const FlashgrainBuffer *buffer) {
  return (FlashgrainSink){buffer->rect, write_buffer, (gpointer)buffer};
}
