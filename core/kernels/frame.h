/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Stages that turn the two frames into planes, and split them into light and detail. */

#ifndef FG_KERNELS_FRAME_H
#define FG_KERNELS_FRAME_H

#include "denoise/stream.h"
#include "kernels/isa.h"

#include <math.h>

/* A frame's planes: red, green and blue, zero where the pixel is unusable, and that 0 or 1. */
enum { FG_FRAME_VALID = 3, FG_FRAME_PLANES };

/* Detail planes: the flash frame's red, green and blue under the photo's light, and these. */
enum { FG_DETAIL_GUIDE = 3, FG_DETAIL_TARGET, FG_DETAIL_VALID, FG_DETAIL_PLANES };

#define FG_BLUR_RADIUS 6

/* Beyond the knees, values are compressed to a range that the network has seen. */
#define FG_LOW_KNEE (-1.F)
#define FG_HIGH_KNEE 2.F
#define FG_KNEE_SOFTNESS 0.25F

static inline float fg_compress(float value) {
  float knee = CLAMP(value, FG_LOW_KNEE, FG_HIGH_KNEE);
  float excess = fminf(fabsf(value - knee), 1e30F) / FG_KNEE_SOFTNESS;
  return knee + copysignf(FG_KNEE_SOFTNESS * log1pf(excess), value);
}

typedef struct {
  /* From RGBA pixels. */
  FgProduceFunc split;
  /* A frame without its hot pixels. */
  FgProduceFunc despeckle;
  /* Of a frame, with its taps spread to cover the input's reach. */
  FgProduceFunc blur;
  /* The light's ratio, from the broad blurs of the photo and the flash frame. */
  FgProduceFunc light_ratio;
  /* From the photo, its blur, the flash frame, its blur, and the light's ratio. */
  FgProduceFunc detail;
  /* The photo's colour with its holes filled, from the photo and its blur. */
  FgProduceFunc fill;
} FgFrameKernels;

FG_DECLARE_KERNELS(FgFrameKernels, fg_frame_kernels)

#endif
