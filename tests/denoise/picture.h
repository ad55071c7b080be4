/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Synthetic frames for the denoiser's tests. */

#ifndef PICTURE_H
#define PICTURE_H

#include "denoise/warp.h"

typedef struct {
  FlashgrainBuffer buffer;
  FlashgrainSource source;
} Picture;

/* Transparent black. */
Picture *picture_new(FlashgrainRect rect);
void picture_free(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

/* Which point of a scene a pixel's centre shows. */
typedef FgPoint (*View)(FgPoint point);

/* One of many scenes with texture at all sizes, plus white noise. view may be NULL. */
Picture *picture_of_scene(FlashgrainRect rect, guint scene, View view, float noise);

static inline float *picture_pixel(const Picture *picture, int x, int y) {
  return fg_buffer_pixel(&picture->buffer, x, y);
}

/* Over all four channels of where they meet. NaN if any difference is. */
float picture_distance(const Picture *a, const Picture *b);

#endif
