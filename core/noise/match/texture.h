/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Finds the texture that is in even the quietest blocks, in rings of frequency. Noise has the same
 * power in every block; texture does not, so a coefficient's neighbours predict it. */

#ifndef FG_NOISE_TEXTURE_H
#define FG_NOISE_TEXTURE_H

#include "noise/match/spectrum.h"

/* Sets the spectrum's reduced and, to purify it, takes the texture out of its power. */
void fg_texture_judge(const FgSums *sums, gboolean purify, FgSpectrum *spectrum);

#endif
