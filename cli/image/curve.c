/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "curve.h"

#include <math.h>

static double square(double value) {
  return value * value;
}

/* The reverse that Little CMS makes of a table is too coarse near black. */
static void invert_table(const float *forward, float *inverse) {
  for (int i = 0, step = 0; i <= CURVE_STEPS; i++) {
    const double wanted = square((double)i / CURVE_STEPS);
    while (step < CURVE_STEPS - 1 && forward[step + 1] < wanted)
      step++;
    const double rise = forward[step + 1] - forward[step];
    const double part = rise > 0 ? (wanted - forward[step]) / rise : 0;
    inverse[i] = (float)square((step + CLAMP(part, 0, 1)) / CURVE_STEPS);
  }
}

void curve_init_pair(const cmsToneCurve *to_linear, Curve *forward, Curve *inverse) {
  for (int i = 0; i <= CURVE_STEPS; i++)
    forward->table[i] = cmsEvalToneCurveFloat(to_linear, (float)square((double)i / CURVE_STEPS));
  invert_table(forward->table, inverse->table);
  forward->table[CURVE_STEPS + 1] = forward->table[CURVE_STEPS];
  inverse->table[CURVE_STEPS + 1] = inverse->table[CURVE_STEPS];

  const gboolean is_formula = cmsGetToneCurveParametricType(to_linear) != 0;
  forward->exact = is_formula ? cmsDupToneCurve(to_linear) : NULL;
  inverse->exact = is_formula ? cmsReverseToneCurve(to_linear) : NULL;
  forward->exponent = fmaxf(-log2f(cmsEvalToneCurveFloat(to_linear, 0.5F)), 0.1F);
  inverse->exponent = 1 / forward->exponent;
}

void curve_clear(Curve *curve) {
  g_clear_pointer(&curve->exact, cmsFreeToneCurve);
}

static float extend(const Curve *curve, float value) {
  if (!isfinite(value))
    return value;
  const float exact = curve->exact ? cmsEvalToneCurveFloat(curve->exact, value) : 0;
  /* A plain gamma ends at zero, and a table at both ends. */
  return exact * value > 0 ? exact : copysignf(powf(fabsf(value), curve->exponent), value);
}

void curve_apply(const Curve *curve, float *values, int step, int count) {
  for (float *value = values; value < values + step * count; value += step) {
    if (G_UNLIKELY(!(*value >= 0 && *value <= 1))) {
      *value = extend(curve, *value);
      continue;
    }
    const float position = sqrtf(*value) * CURVE_STEPS;
    const float *ends = curve->table + (int)position;
    *value = ends[0] + (ends[1] - ends[0]) * (position - (float)(int)position);
  }
}
