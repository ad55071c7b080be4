/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Tells noise from texture in blocks, and measures its spectrum and its level at each colour.
 *
 * A coefficient counts for as much as its neighbours in the spectrum look like noise alone. In
 * noise they are independent of it, so that choosing quiet ones does not lower the measurement. */

#ifndef FG_NOISE_MEASURE_H
#define FG_NOISE_MEASURE_H

#include "noise/match/blocks.h"
#include "noise/match/levels.h"

typedef struct FgMeasure FgMeasure;

/* Borrows both. Starts from the quietest blocks, and sets the look to about their strength. */
FgMeasure *fg_measure_new(const FgBlocks *blocks, const FgFlow *flow, FgLook *look, int threads);
void fg_measure_free(FgMeasure *measure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FgMeasure, fg_measure_free)

/* Measures again, judging what is noise by the look and by the last spectrum.
 * purify is that of fg_spectrum_from_sums(). */
gboolean fg_measure_refine(FgMeasure *measure, const FgLook *look, gboolean purify,
                           const FlashgrainRun *run, GError **error);

const FgLevels *fg_measure_levels(const FgMeasure *measure);
void fg_measure_filter(const FgMeasure *measure, FgFilter *filter);

#endif
