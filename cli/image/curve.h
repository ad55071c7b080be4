/* SPDX-License-Identifier: GPL-3.0-or-later */

/* A profile's tone curve and its inverse, tabulated for speed and defined for any value. */

#ifndef CLI_CURVE_H
#define CLI_CURVE_H

#include <glib.h>
#include <lcms2.h>
#include <math.h>

enum { CURVE_STEPS = 4096 };

typedef struct {
  cmsToneCurve *exact;
  float exponent;               /* of the power law that continues a curve given as a table */
  float table[CURVE_STEPS + 2]; /* over the square root, as curves bend most near black */
} Curve;

void curve_init_pair(const cmsToneCurve *to_linear, Curve *forward, Curve *inverse);
void curve_clear(Curve *curve);

float curve_extend(const Curve *curve, float value);

static inline float curve_apply(const Curve *curve, float value) {
  if (G_UNLIKELY(!(value >= 0 && value <= 1)))
    return curve_extend(curve, value);
  const float position = sqrtf(value) * CURVE_STEPS;
  const int step = (int)position;
  const float *ends = curve->table + step;
  return ends[0] + (ends[1] - ends[0]) * (position - (float)step);
}

#endif
