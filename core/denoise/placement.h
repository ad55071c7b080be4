/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Alignment's first step: tries every likely way that the flash frame could lie on the photo. */

#ifndef FG_PLACEMENT_H
#define FG_PLACEMENT_H

#include "denoise/pyramid.h"

/* A similarity, from the photo to the flash frame. */
typedef struct {
  FgPoint photo_centre, flash_centre;
  FgPoint across; /* where one step to the right leads */
} FgPlacement;

static inline FgPoint fg_placement_turn(const FgPlacement *placement, FgPoint step) {
  FgPoint across = placement->across, down = {-across[1], across[0]};
  return step[0] * across + step[1] * down;
}

static inline FgPoint fg_place(const FgPlacement *placement, FgPoint point) {
  return placement->flash_centre + fg_placement_turn(placement, point - placement->photo_centre);
}

float fg_placement_magnification(const FgPlacement *placement);

/* Both are the photo's, then the flash frame's. */
gboolean fg_find_placement(const FlashgrainRect bounds[2], const FgPyramid pyramids[2],
                           const FlashgrainRun *run, FgPlacement *best, GError **error);

#endif
