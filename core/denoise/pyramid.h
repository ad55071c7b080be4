/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* A frame's texture at several sizes: its luma, band-passed and evened out in
 * contrast, which looks much the same under flash and ambient light. */

#ifndef FG_PYRAMID_H
#define FG_PYRAMID_H

#include "denoise/warp.h"

#define FG_PYRAMID_LEVELS 16

typedef struct {
  int width, height;
  float *values;
  FgPoint origin; /* of the top left corner, in the frame's pixels */
  float step;     /* the frame's pixels to one of these */
} FgTexture;

typedef struct {
  int count;
  FgTexture levels[FG_PYRAMID_LEVELS]; /* the finest first */
} FgPyramid;

/* Builds both at once. They must be cleared, whatever the result. */
gboolean fg_pyramids_build(const FlashgrainSource *const frames[2], FgPyramid pyramids[2],
                           const FlashgrainRun *run, GError **error);
void fg_pyramid_clear(FgPyramid *pyramid);

/* The level whose step is closest to this. */
const FgTexture *fg_pyramid_level(const FgPyramid *pyramid, float step);

/* At a point in the frame's pixels. Zero outside. */
static inline float fg_texture_at(const FgTexture *texture, FgPoint point) {
  FgPoint at = (point - texture->origin) * (1 / texture->step) - 0.5F;
  if (!(at[0] >= 0 && at[0] < (float)(texture->width - 1) && at[1] >= 0 &&
        at[1] < (float)(texture->height - 1)))
    return 0;
  int x = (int)at[0], y = (int)at[1];
  const float *above = texture->values + (gsize)y * texture->width + x;
  const float *below = above + texture->width;
  float left = above[0] + (at[1] - (float)y) * (below[0] - above[0]);
  float right = above[1] + (at[1] - (float)y) * (below[1] - above[1]);
  return left + (at[0] - (float)x) * (right - left);
}

#endif
