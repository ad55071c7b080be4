/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* What both filters need: translations, memory, rectangles and argument checks. */

#ifndef FG_COMMON_H
#define FG_COMMON_H

#include "flashgrain.h"

#define _(text) flashgrain_translate(text)
#define N_(text) text

/* Four floats at any address, which every processor can work on at once. */
typedef float FgQuad __attribute__((vector_size(16), aligned(4), may_alias));

/* Zeroed and aligned for any vector, or NULL. Release it with fg_free(). */
gpointer fg_try_alloc0(gsize size);
void fg_free(gpointer memory);

/* Sets the error and returns FALSE. */
gboolean fg_out_of_memory(GError **error);

void fg_controls_reset(const FlashgrainControl *controls, gsize count, gpointer settings);
gboolean fg_controls_check(const FlashgrainControl *controls, gsize count, gconstpointer settings,
                           GError **error);

gboolean fg_check_source(const FlashgrainSource *source, GError **error);
gboolean fg_check_render(const FlashgrainSource *source, double scale, const FlashgrainSink *sink,
                         GError **error);

static inline int fg_floor_div(int value, int divisor) {
  return (value < 0 ? value - divisor + 1 : value) / divisor;
}

static inline int fg_ceil_div(int value, int divisor) {
  return fg_floor_div(value + divisor - 1, divisor);
}

/* Width or height is 0 if they do not meet. */
static inline FlashgrainRect fg_rect_intersect(FlashgrainRect a, FlashgrainRect b) {
  int x = MAX(a.x, b.x), y = MAX(a.y, b.y);
  int right = MIN(a.x + a.width, b.x + b.width), bottom = MIN(a.y + a.height, b.y + b.height);
  return (FlashgrainRect){x, y, MAX(right - x, 0), MAX(bottom - y, 0)};
}

static inline FlashgrainRect fg_rect_grow(FlashgrainRect rect, int by) {
  return (FlashgrainRect){rect.x - by, rect.y - by, rect.width + 2 * by, rect.height + 2 * by};
}

static inline gboolean fg_rect_is_empty(FlashgrainRect rect) {
  return rect.width <= 0 || rect.height <= 0;
}

static inline float *fg_buffer_pixel(const FlashgrainBuffer *buffer, int x, int y) {
  return buffer->pixels + (gsize)(y - buffer->rect.y) * buffer->stride +
         (gsize)(x - buffer->rect.x) * 4;
}

#endif
