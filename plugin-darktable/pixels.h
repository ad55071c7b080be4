/* SPDX-License-Identifier: GPL-3.0-or-later */

/* A pipe's pixels as the core wants them, and back, without clipping. */

#ifndef FG_PIXELS_H
#define FG_PIXELS_H

#include "colour/colour.h"
#include "host.h"

/* A buffer of the pipe and the meaning of its values. */
typedef struct {
  FlashgrainBuffer buffer;
  FgColourSpace space;
  const FgColourKernels *kernels;
} FgPixels;

FgPixels fg_pixels(const dt_dev_pixelpipe_iop_t *piece, const void *data, const dt_iop_roi_t *roi);

/* The core will see the light multiplied by gain. */
void fg_pixels_expose(FgPixels *pixels, float gain);

/* The gain that makes this whole frame look normally exposed: 1 unless it is scene-referred. */
float fg_pixels_normal_gain(const FgPixels *pixels, const dt_image_t *image);

/* Both borrow the pixels. */
FlashgrainSource fg_pixels_source(const FgPixels *pixels);
FlashgrainSink fg_pixels_sink(const FgPixels *pixels);

/* The region's size over the full image's. */
double fg_pixels_scale(const dt_dev_pixelpipe_iop_t *piece, const dt_iop_roi_t *roi);

#endif
