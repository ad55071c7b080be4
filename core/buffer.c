/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Pixels held in memory: as a source, as a sink, and to and from linear light. */

#include "common.h"

#include <math.h>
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

static float encode(float linear) {
  return linear > 0.0031308F ? 1.055F * powf(linear, 1 / 2.4F) - 0.055F : 12.92F * linear;
}

static float decode(float encoded) {
  return encoded > 0.04045F ? powf((encoded + 0.055F) / 1.055F, 2.4F) : encoded / 12.92F;
}

static void apply_curve(const FlashgrainBuffer *buffer, float (*curve)(float)) {
  for (int y = 0; y < buffer->rect.height; y++) {
    float *pixel = buffer->pixels + y * buffer->stride;
    for (int x = 0; x < buffer->rect.width; x++, pixel += 4)
      for (int channel = 0; channel < 3; channel++)
        pixel[channel] = curve(pixel[channel]);
  }
}

void flashgrain_encode(const FlashgrainBuffer *buffer) {
  apply_curve(buffer, encode);
}

void flashgrain_decode(const FlashgrainBuffer *buffer) {
  apply_curve(buffer, decode);
}
