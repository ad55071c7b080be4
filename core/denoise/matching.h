/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Measures, around each node of a warp, how far the warped flash frame still is from the photo. */

#ifndef FG_MATCHING_H
#define FG_MATCHING_H

#include "denoise/pyramid.h"

/* A texture's pixels from one node to the next. */
#define FG_NODE_SPACING 16

/* Lengths are in the texture's pixels. */
typedef struct {
  FgPoint shift;
  float xx, xy, yy; /* the inverse of shift's covariance: an edge says nothing along itself */
  float correlation;
} FgMatch;

/* The warp's nodes lie on the photo's texture, from its origin. Fills one match for each. */
gboolean fg_match(const FgTexture *photo, const FgTexture *flash, const FgWarp *warp,
                  const FlashgrainRun *run, FgMatch *matches, GError **error);

#endif
