/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Fits a look's strength, over all colours, to the noise measured at some. */

#ifndef FG_NOISE_LEVELS_H
#define FG_NOISE_LEVELS_H

#include "noise/kernels.h"

/* Measurements are pooled in a cube of colours with this many cells to a side. */
#define FG_LEVEL_SIDE 12
#define FG_MOST_LEVELS (FG_LEVEL_SIDE * FG_LEVEL_SIDE * FG_LEVEL_SIDE)

typedef struct {
  float reduced; /* as in FgSpectrum */
  int count;
  float colours[FG_MOST_LEVELS][3]; /* clean */
  float log_deviations[FG_MOST_LEVELS][3];
  float trust[FG_MOST_LEVELS]; /* 0..1 */
} FgLevels;

/* Makes the noise about exp(log_variance) times as strong, as a change of ISO would. */
void fg_levels_scale(FgLook *look, float log_variance);

/* Improves all of the look but its phone and its filter. Returns the misfit that is left. */
double fg_levels_fit(const FgLevels *levels, const FgFlow *flow, FgLook *look, int steps,
                     int threads);

#endif
