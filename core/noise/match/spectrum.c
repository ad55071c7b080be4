/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/match/spectrum.h"

#include <math.h>

enum { SIDE = FG_BLOCK_SIDE, RINGS = 6, COARSE_RING = 0, FINE_RING = 3 };
G_STATIC_ASSERT(FG_GRID_SIDE == SIDE + 1);

/* Demosaicing and noise reduction blur colour more than brightness, while texture has both alike.
 * So from coarse to fine, the log power of noise falls this much less in brightness. */
#define FALL_GAP 1.2F
#define LEAST_ALLOWED_FALL 0.3F
#define GREY_ALLOWED_FALL 1.F
/* At most this many times the texture that varies between blocks is taken to be in all of them. */
#define MOST_TEXTURE 2.F
#define MOST_SHARE 0.95F
#define TINY 1e-12F

typedef struct {
  float brightness, colour; /* mean powers */
  float texture;            /* the share of the brightness that neighbours predict */
} Ring;

static int ring_of(int v, int u) {
  static const float edges[RINGS - 1] = {2.5F, 4, 6, 8, 11};
  int ring = 0;
  while (ring < RINGS - 1 && u * u + v * v > edges[ring] * edges[ring])
    ring++;
  return ring;
}

/* The covariance of each channel with the sum of all three. Returns that sum's variance. */
static float with_brightness(const FgSpectrum *spectrum, int v, int u, float covariances[3]) {
  for (int c = 0; c < 3; c++)
    covariances[c] = spectrum->power[c][v][u];
  for (int p = 3; p < FG_PAIRS; p++) {
    covariances[fg_pair_first[p]] += spectrum->power[p][v][u];
    covariances[fg_pair_second[p]] += spectrum->power[p][v][u];
  }
  return MAX(covariances[0] + covariances[1] + covariances[2], TINY);
}

static Ring describe_ring(const FgSums *sums, const FgSpectrum *spectrum, int number) {
  double brightness = 0, colour = 0, count = 0, variation = TINY, covariation = 0;
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++) {
      if (!fg_is_measured(v, u) || ring_of(v, u) != number)
        continue;
      float covariances[3], variance = with_brightness(spectrum, v, u, covariances);
      count++;
      brightness += variance;
      for (int c = 0; c < 3; c++)
        colour += spectrum->power[c][v][u] - covariances[c] * covariances[c] / variance;
      /* Regresses a coefficient's power on its neighbours', each over its mean. */
      double weight = sums->of[FG_SUM_WEIGHT][v][u], own = sums->of[FG_SUM_OWN][v][u];
      double around = sums->of[FG_SUM_AROUND][v][u];
      if (own > 0 && around > 0) {
        variation +=
            weight * (sums->of[FG_SUM_AROUND_SQUARED][v][u] * weight / around / around - 1);
        covariation += weight * (sums->of[FG_SUM_OWN_AROUND][v][u] * weight / own / around - 1);
      }
    }
  return (Ring){brightness / count, colour / count, CLAMP(covariation / variation, 0, 1)};
}

static float texture_share(const Ring *ring, float times) {
  return MIN(times * ring->texture, MOST_SHARE);
}

/* The least multiple of the predicted texture that leaves a spectrum which noise could have. */
static float texture_times(const Ring rings[RINGS]) {
  const Ring *coarse = &rings[COARSE_RING], *fine = &rings[FINE_RING];
  float allowed = fine->colour > 1e-4F * fine->brightness && coarse->colour > 0
                      ? MAX(logf(coarse->colour / fine->colour) - FALL_GAP, LEAST_ALLOWED_FALL)
                      : GREY_ALLOWED_FALL;
  enum { STEPS = 40 };
  for (int step = 0; step < STEPS; step++) {
    float times = MOST_TEXTURE * step / STEPS;
    if (coarse->brightness * (1 - texture_share(coarse, times)) <=
        fine->brightness * (1 - texture_share(fine, times)) * expf(allowed))
      return times;
  }
  return MOST_TEXTURE;
}

static void remove_texture(const FgSums *sums, FgSpectrum *spectrum) {
  Ring rings[RINGS];
  for (int i = 0; i < RINGS; i++)
    rings[i] = describe_ring(sums, spectrum, i);
  float times = texture_times(rings);
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++) {
      float covariances[3], variance = with_brightness(spectrum, v, u, covariances);
      float share = texture_share(&rings[ring_of(v, u)], times) / variance;
      for (int p = 0; p < FG_PAIRS; p++)
        spectrum->power[p][v][u] -=
            share * covariances[fg_pair_first[p]] * covariances[fg_pair_second[p]];
    }
}

static float dot(const FgSquare a, const FgSquare b) {
  float sum = TINY;
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++)
      sum += a[v][u] * b[v][u];
  return sum;
}

FgSpectrumScale fg_spectrum_from_sums(const FgSums *sums, gboolean purify, FgSpectrum *spectrum) {
  const FgSquare *weight = &sums->of[FG_SUM_WEIGHT];
  for (int p = 0; p < FG_PAIRS; p++)
    for (int v = 0; v < SIDE; v++)
      for (int u = 0; u < SIDE; u++)
        spectrum->power[p][v][u] = (sums->of[p][v][u] + sums->of[p][u][v] + (p < 3 ? TINY : 0)) /
                                   ((*weight)[v][u] + (*weight)[u][v] + TINY);
  FgSpectrum measured = *spectrum;
  if (purify)
    remove_texture(sums, spectrum);
  for (FgSquare *power = spectrum->power; power < spectrum->power + FG_PAIRS; power++)
    (*power)[0][0] = (*power)[0][1] = (*power)[1][0] = ((*power)[1][1] + 2 * (*power)[0][2]) / 3;
  FgSpectrumScale scale;
  FgSquare mean;
  fg_square_fill(mean, 1.F / (SIDE * SIDE));
  for (int c = 0; c < 3; c++) {
    scale.variance[c] = dot(mean, spectrum->power[c]);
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
      spectrum->brightness[v][u] = with_brightness(spectrum, v, u, unused);
  return scale;
}

void fg_spectrum_filter(const FgSpectrum *spectrum, const float linearity[3], FgFilter *filter) {
  FgGrid grid;
  float kept[3];
  /* The curves and clipping turn some of the filter's output into noise that is nearly white. */
  for (int c = 0; c < 3; c++)
    kept[c] = 1 - 0.7F * (1 - CLAMP(linearity[c], 0.7F, 1));
  for (int v = 0; v <= SIDE; v++)
    for (int u = 0; u <= SIDE; u++)
      for (int p = 0; p < FG_PAIRS; p++) {
        int a = fg_pair_first[p], b = fg_pair_second[p];
        float power = spectrum->power[p][MIN(v, SIDE - 1)][MIN(u, SIDE - 1)];
        power -= a == b ? 1 - kept[a] * kept[a] : 0;
        grid.at[v][u][a][b] = grid.at[v][u][b][a] = power / (kept[a] * kept[b]);
      }
  fg_filter_from_spectrum(&grid, filter);
}
