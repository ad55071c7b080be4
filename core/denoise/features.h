/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The first half of the denoiser's stream: from two frames to what the network sees. */

#ifndef FG_FEATURES_H
#define FG_FEATURES_H

#include "denoise/stream.h"
#include "kernels/isa.h"

typedef struct {
  FgStage *pixels;     /* the photo as it was read */
  FgStage *photo;      /* three planes, compressed and without holes */
  FgStage *flash;      /* a frame's planes, or NULL */
  FgStage *detail;     /* detail planes, or NULL */
  FgStage *consistent; /* three planes for each fitted kernel, or NULL */
} FgFeatures;

/* flash is in the photo's coordinates, or NULL. Both must outlive the stream. */
FgFeatures fg_features_add(FgStream *stream, const FlashgrainSource *photo,
                           const FlashgrainSource *flash);

/* Blurs the planes of a stage, with taps spread this far apart. */
FgStage *fg_blur_add(FgStage *frame, int spread);

#endif
