/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/match/texture.h"

#include <math.h>

enum { SIDE = FG_BLOCK_SIDE, RINGS = 6, COARSE_RING = 0, FINE_RING = 3 };

/* Demosaicing and noise reduction blur colour more than brightness, while texture has both alike.
 * So from coarse to fine, the log power of noise falls this much less in brightness. */
#define FALL_GAP 1.35F
#define LEAST_ALLOWED_FALL 0.2F
#define MOST_ALLOWED_FALL 1.3F
#define GREY_ALLOWED_FALL 1.F
/* Colour falls further than this only after noise reduction. */
#define REDUCED_FALL 2.2F
/* At most this many times the texture that varies between blocks is taken to be in all of them. */
#define MOST_TEXTURE 2.F
/* Noise reduction varies from block to block too, by about this share of what fine rings show. */
#define UNEVEN_SHARE 0.75F
#define FLOORLESS_SHARE 0.82F
#define MOST_SHARE 0.95F
#define TINY 1e-12F

/* In each ring, the phones' noise has at least this much brightness for its colour. */
static const float least_brightness[RINGS] = {1, 1.2F, 1.8F, 3.4F, 8.2F, 15.6F};

typedef struct {
  float brightness, colour; /* mean powers */
  float texture;            /* the share of the brightness that neighbours predict */
  float most_share;         /* of the brightness that texture can be */
} Ring;

static int ring_of(int v, int u) {
  static const float edges[RINGS - 1] = {2.5F, 4, 6, 8, 11};
  int ring = 0;
  while (ring < RINGS - 1 && u * u + v * v > edges[ring] * edges[ring])
    ring++;
  return ring;
}

static Ring describe_ring(const FgSums *sums, const FgSpectrum *spectrum, int number) {
  double brightness = 0, colour = 0, count = 0, variation = TINY, covariation = 0;
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++) {
      if (!fg_is_measured(v, u) || ring_of(v, u) != number)
        continue;
      float covariances[3], variance = fg_spectrum_brightness(spectrum, v, u, covariances);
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
  float spare = 1 - least_brightness[number] * colour / brightness;
  return (Ring){brightness / count, colour / count, CLAMP(covariation / variation, 0, 1),
                CLAMP(spare, 0, MOST_SHARE)};
}

static float texture_share(const Ring *ring, float times) {
  return MIN(times * ring->texture, ring->most_share);
}

/* 0 for a grey photo. */
static float colour_fall(const Ring rings[RINGS]) {
  const Ring *coarse = &rings[COARSE_RING], *fine = &rings[FINE_RING];
  if (!(coarse->colour > 1e-4F * coarse->brightness))
    return 0;
  return logf(coarse->colour / MAX(fine->colour, TINY));
}

/* The least multiple of the predicted texture that leaves a spectrum which noise could have. */
static float texture_times(const Ring rings[RINGS]) {
  const Ring *coarse = &rings[COARSE_RING], *fine = &rings[FINE_RING];
  float fall = colour_fall(rings);
  float allowed =
      fall == 0 ? GREY_ALLOWED_FALL : CLAMP(fall - FALL_GAP, LEAST_ALLOWED_FALL, MOST_ALLOWED_FALL);
  enum { STEPS = 40 };
  for (int step = 0; step < STEPS; step++) {
    float times = MOST_TEXTURE * step / STEPS;
    if (coarse->brightness * (1 - texture_share(coarse, times)) <=
        fine->brightness * (1 - texture_share(fine, times)) * expf(allowed))
      return times;
  }
  return MOST_TEXTURE;
}

/* 0..1. Where neighbours predict all of the power, no floor of noise lies under the texture. */
static float floorlessness(const Ring rings[RINGS]) {
  float share =
      (rings[FINE_RING - 1].texture + rings[FINE_RING].texture + rings[FINE_RING + 1].texture) / 3;
  return CLAMP((share - FLOORLESS_SHARE) / 0.1F, 0, 1);
}

static void remove_texture(Ring rings[RINGS], FgSpectrum *spectrum) {
  float floorless = floorlessness(rings);
  spectrum->reduced *= 1 - floorless;
  float uneven_noise = spectrum->reduced * UNEVEN_SHARE * rings[FINE_RING + 1].texture;
  for (int i = 0; i < RINGS; i++)
    rings[i].texture = MAX(rings[i].texture - uneven_noise, 0);
  rings[RINGS - 1].texture *= 1 - spectrum->reduced;
  float times = MAX(texture_times(rings), floorless);
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++) {
      float covariances[3], variance = fg_spectrum_brightness(spectrum, v, u, covariances);
      float share = texture_share(&rings[ring_of(v, u)], times) / variance;
      for (int p = 0; p < FG_PAIRS; p++)
        spectrum->power[p][v][u] -=
            share * covariances[fg_pair_first[p]] * covariances[fg_pair_second[p]];
    }
}

void fg_texture_judge(const FgSums *sums, gboolean purify, FgSpectrum *spectrum) {
  Ring rings[RINGS];
  for (int i = 0; i < RINGS; i++)
    rings[i] = describe_ring(sums, spectrum, i);
  spectrum->reduced = CLAMP(colour_fall(rings) - REDUCED_FALL, 0, 1);
  if (purify)
    remove_texture(rings, spectrum);
}
