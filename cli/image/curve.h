/* SPDX-License-Identifier: GPL-3.0-or-later */

/* A profile's tone curve and its inverse, tabulated for speed and defined for any value. */

#ifndef CLI_CURVE_H
#define CLI_CURVE_H

#include <glib.h>
#include <lcms2.h>

enum { CURVE_STEPS = 4096 };

typedef struct {
  cmsToneCurve *exact;
  float exponent;               /* of the power law that continues a curve given as a table */
  float table[CURVE_STEPS + 2]; /* over the square root, as curves bend most near black */
} Curve;

void curve_init_pair(const cmsToneCurve *to_linear, Curve *forward, Curve *inverse);
void curve_clear(Curve *curve);

/* In place, on count values that lie step floats apart. */
void curve_apply(const Curve *curve, float *values, int step, int count);

#endif
