/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "picture.h"

#include <math.h>

Picture *picture_new(FlashgrainRect rect) {
  Picture *picture = g_new(Picture, 1);
  gsize stride = 4 * (gsize)rect.width;
  picture->buffer = (FlashgrainBuffer){g_new0(float, stride *rect.height), stride, rect};
  picture->source = flashgrain_buffer_source(&picture->buffer);
  return picture;
}

void picture_free(Picture *picture) {
  g_free(picture->buffer.pixels);
  g_free(picture);
}

/* Within -0.5..0.5. */
static float hashed(guint32 x, guint32 y, guint32 seed) {
  guint32 bits = x * 0x9e3779b1U + y * 0x85ebca77U + seed * 0xc2b2ae3dU;
  for (int round = 0; round < 2; round++)
    bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
  return (float)(bits >> 8) / (1 << 24) - 0.5F;
}

static float blotches(FgPoint point, guint32 seed) {
  int x = (int)floorf(point[0]), y = (int)floorf(point[1]);
  FgPoint t = point - (FgPoint){(float)x, (float)y};
  t = t * t * (3 - 2 * t);
  float above = (1 - t[0]) * hashed(x, y, seed) + t[0] * hashed(x + 1, y, seed);
  float below = (1 - t[0]) * hashed(x, y + 1, seed) + t[0] * hashed(x + 1, y + 1, seed);
  return (1 - t[1]) * above + t[1] * below;
}

Picture *picture_of_scene(FlashgrainRect rect, guint scene, View view, float noise) {
  Picture *picture = picture_new(rect);
  for (int y = rect.y; y < rect.y + rect.height; y++)
    for (int x = rect.x; x < rect.x + rect.width; x++) {
      FgPoint point = (FgPoint){(float)x, (float)y} + 0.5F;
      point = view ? view(point) : point;
      float tone = 0.5F + 0.15F * blotches(point / 2.7F, 3 * scene) +
                   0.3F * blotches(point / 8.3F, 3 * scene + 1) +
                   0.3F * blotches(point / 29.F, 3 * scene + 2);
      float *pixel = picture_pixel(picture, x, y);
      for (int c = 0; c < 3; c++)
        pixel[c] = tone * (1 - 0.15F * (float)c) + noise * sqrtf(12) * hashed(x, y, 1000 + c);
      pixel[3] = 1;
    }
  return picture;
}

float picture_distance(const Picture *a, const Picture *b) {
  FlashgrainRect rect = fg_rect_intersect(a->buffer.rect, b->buffer.rect);
  g_assert_false(fg_rect_is_empty(rect));
  float most = 0;
  for (int y = rect.y; y < rect.y + rect.height; y++)
    for (int i = 0; i < 4 * rect.width; i++) {
      float distance = fabsf(picture_pixel(a, rect.x, y)[i] - picture_pixel(b, rect.x, y)[i]);
      if (isnan(distance))
        return distance;
      most = MAX(most, distance);
    }
  return most;
}
