/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The shipped flow: white noise, a spatial filter, a colour mixing, a curve for each channel, and
 * a toe below black. A small network gives the mixing and the curves for each clean colour. */

#ifndef FG_NOISE_FLOW_H
#define FG_NOISE_FLOW_H

#include "noise/cameras.h"
#include "noise/filter.h"
#include "weights.h"

#define FG_FLOW_BUILTIN "noise"
#define FG_FLOW_LAYERS "spatial_filter,colour_mixing,channel_spline,toe"
#define FG_FLOW_STOPS 8 /* ISO 100 to 12800 */
#define FG_FLOW_FEATURES 12
#define FG_FLOW_MAX_WIDTH 128
#define FG_FLOW_KNOTS 6
#define FG_FLOW_FIRST_KNOT (-2.5F)
#define FG_FLOW_TOE_SLOPE 0.25F

typedef struct {
  int inputs, outputs;
  float *weights, *biases;
} FgDense;

typedef struct {
  float *log_variances; /* [phone][stop][shot, read] */
  float *colour;        /* [phone][channel][light in each channel, then read noise] */
  float *taps;          /* [phone][stop][radius + 1][radius + 1][3][3] */
  int radius;
  float *camera_bias; /* [phone][first.outputs] */
  FgDense first, second, curve, mixing;
} FgFlow;

FgFlow *fg_flow_load(const FgWeights *weights, GError **error);
void fg_flow_free(FgFlow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FgFlow, fg_flow_free)

#define FG_LOOK_TONES 9

/* One kind of noise within the flow: a camera at an ISO, or what a profile holds. */
typedef struct {
  int phone;
  float log_shot, log_read;          /* the sensor's variances */
  float saturation;                  /* of the colour that the network is shown */
  float log_gains[3][FG_LOOK_TONES]; /* on each channel's noise, from black to white */
  float chroma;                      /* a factor on that control: 0 for a grey photo's noise */
  float straightness; /* 0..1: towards symmetric noise, as a contrast curve leaves it */
  gboolean mixed;     /* FALSE: the filter alone correlates the channels */
  FgFilter filter;
} FgLook;

void fg_flow_look(const FgFlow *flow, int phone, double iso, FgLook *look);

#endif
