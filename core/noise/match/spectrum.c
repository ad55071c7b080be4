/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/match/spectrum.h"

#include "noise/match/texture.h"

#include <math.h>

enum { SIDE = FG_BLOCK_SIDE };
G_STATIC_ASSERT(FG_GRID_SIDE == SIDE + 1);

#define TINY 1e-12F

float fg_spectrum_brightness(const FgSpectrum *spectrum, int v, int u, float covariances[3]) {
  for (int c = 0; c < 3; c++)
    covariances[c] = spectrum->power[c][v][u];
  for (int p = 3; p < FG_PAIRS; p++) {
    covariances[fg_pair_first[p]] += spectrum->power[p][v][u];
    covariances[fg_pair_second[p]] += spectrum->power[p][v][u];
  }
  return MAX(covariances[0] + covariances[1] + covariances[2], TINY);
}

/* Noise reduction leaves blotches larger than a block, so there the power rises on to the end. */
static void extend_to_zero(FgSquare power, float reduced) {
  float near = (power[1][1] + 2 * power[0][2]) / 3;
  float rise = reduced * (near - (power[2][2] + 2 * power[0][3]) / 3);
  power[0][1] = power[1][0] = near + 0.7F * rise;
  power[0][0] = near + 3 * rise;
}

static float dot(const FgSquare a, const FgSquare b) {
  float sum = TINY;
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++)
      sum += a[v][u] * b[v][u];
  return sum;
}

static float mean(const FgSquare square) {
  FgSquare shares;
  fg_square_fill(shares, 1.F / (SIDE * SIDE));
  return dot(shares, square);
}

FgSpectrumScale fg_spectrum_from_sums(const FgSums *sums, gboolean purify, FgSpectrum *spectrum) {
  const FgSquare *weight = &sums->of[FG_SUM_WEIGHT];
  for (int p = 0; p < FG_PAIRS; p++)
    for (int v = 0; v < SIDE; v++)
      for (int u = 0; u < SIDE; u++)
        spectrum->power[p][v][u] = (sums->of[p][v][u] + sums->of[p][u][v] + (p < 3 ? TINY : 0)) /
                                   ((*weight)[v][u] + (*weight)[u][v] + TINY);
  FgSpectrum measured = *spectrum;
  fg_texture_judge(sums, purify, spectrum);
  for (int p = 0; p < FG_PAIRS; p++)
    extend_to_zero(spectrum->power[p], spectrum->reduced);
  FgSpectrumScale scale;
  for (int c = 0; c < 3; c++) {
    scale.variance[c] = fmaxf(mean(spectrum->power[c]), TINY);
    scale.purity[c] = dot(*weight, spectrum->power[c]) / dot(*weight, measured.power[c]);
  }
  for (int p = 0; p < FG_PAIRS; p++) {
    float by = sqrtf(scale.variance[fg_pair_first[p]]) * sqrtf(scale.variance[fg_pair_second[p]]);
    for (int v = 0; v < SIDE; v++)
      for (int u = 0; u < SIDE; u++)
        spectrum->power[p][v][u] /= by;
  }
  float unused[3];
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++)
      spectrum->brightness[v][u] = fg_spectrum_brightness(spectrum, v, u, unused);
  return scale;
}

void fg_spectrum_filter(const FgSpectrum *spectrum, const float linearity[3], FgFilter *filter) {
  FgGrid grid;
  float kept[3];
  /* The curves and clipping turn some of the filter's output into noise that is nearly white. */
  for (int c = 0; c < 3; c++)
    kept[c] = 1 - 0.7F * (1 - CLAMP(linearity[c], 0.7F, 1));
  for (int p = 0; p < FG_PAIRS; p++) {
    int a = fg_pair_first[p], b = fg_pair_second[p];
    float correlation = mean(spectrum->power[p]), both = kept[a] * kept[b];
    float white = (1 - both) * correlation * correlation;
    for (int v = 0; v <= SIDE; v++)
      for (int u = 0; u <= SIDE; u++)
        grid.at[v][u][a][b] = grid.at[v][u][b][a] =
            (spectrum->power[p][MIN(v, SIDE - 1)][MIN(u, SIDE - 1)] - white) / both;
  }
  fg_filter_from_spectrum(&grid, filter);
}
