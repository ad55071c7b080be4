/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Turns noisy, partly wrong matches on a grid into smooth motion. */

#ifndef FG_MOTION_H
#define FG_MOTION_H

#include "denoise/matching.h"

/* The camera's own motion: the quadratic that most matches agree on. Improves motion in place. */
void fg_fit_global_motion(const FgMatch *matches, int columns, int rows, FgPoint *motion);

/* Adds what neighbouring matches agree on beyond that: parallax, and things that moved. */
void fg_fit_dense_motion(const FgMatch *matches, int columns, int rows, const FgPoint *global,
                         FgPoint *motion);

#endif
