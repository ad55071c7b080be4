/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The spectrum of a photo's noise, pooled over blocks whose noise is scaled to one strength. */

#ifndef FG_NOISE_SPECTRUM_H
#define FG_NOISE_SPECTRUM_H

#include "noise/filter.h"
#include "noise/match/square.h"

/* Each channel's own has a mean of 1. */
typedef struct {
  FgSquare power[FG_PAIRS];
  FgSquare brightness; /* the power of the three channels' sum */
  float reduced;       /* 0..1: how clearly a camera's noise reduction has smoothed the colour */
} FgSpectrum;

/* Weighted sums at each frequency. A coefficient's own power and its neighbours' are of
 * brightness, and relative to the noise's. */
enum {
  FG_SUM_POWER = 0, /* one for each pair of channels */
  FG_SUM_WEIGHT = FG_PAIRS,
  FG_SUM_OWN,
  FG_SUM_AROUND,
  FG_SUM_AROUND_SQUARED,
  FG_SUM_OWN_AROUND,
  FG_SUMS,
};

typedef struct {
  FgSquare of[FG_SUMS];
} FgSums;

/* The mean and the two slopes of a block are the picture's, however flat it is. */
static inline gboolean fg_is_measured(int v, int u) {
  return u + v > 1;
}

typedef struct {
  float variance[3]; /* what each channel's spectrum was divided by */
  float purity[3];   /* the share of the summed power that was noise */
} FgSpectrumScale;

/* purify leaves out the texture that is in even the quietest blocks. */
FgSpectrumScale fg_spectrum_from_sums(const FgSums *sums, gboolean purify, FgSpectrum *spectrum);

/* The covariance of each channel with the sum of all three. Returns that sum's variance. */
float fg_spectrum_brightness(const FgSpectrum *spectrum, int v, int u, float covariances[3]);

/* linearity is that of FgMoments, averaged over the blocks. */
void fg_spectrum_filter(const FgSpectrum *spectrum, const float linearity[3], FgFilter *filter);

#endif
