/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/flow.h"

#include <math.h>

static gboolean load_dense(const FgWeights *weights, const char *name, int inputs, int outputs,
                           FgDense *dense, GError **error) {
  g_autofree char *weight = g_strconcat(name, ".weight", NULL);
  g_autofree char *bias = g_strconcat(name, ".bias", NULL);
  const gsize shape[] = {outputs, inputs};
  *dense = (FgDense){inputs, outputs, fg_weights_tensor(weights, weight, 2, shape, error), NULL};
  return dense->weights && (dense->biases = fg_weights_tensor(weights, bias, 1, shape, error));
}

static gboolean load_network(const FgWeights *weights, FgFlow *flow, GError **error) {
  gsize shape[2];
  if (!fg_weights_shape(weights, "camera_bias", 2, shape, error))
    return FALSE;
  if (shape[1] < 1 || shape[1] > FG_FLOW_MAX_WIDTH)
    return fg_weights_reject(weights, "camera_bias", error);
  int width = shape[1];
  shape[0] = FG_PHONES;
  flow->camera_bias = fg_weights_tensor(weights, "camera_bias", 2, shape, error);
  return flow->camera_bias &&
         load_dense(weights, "first", FG_FLOW_FEATURES, width, &flow->first, error) &&
         load_dense(weights, "second", width, width, &flow->second, error) &&
         load_dense(weights, "curve", width, 3 * (1 + FG_FLOW_KNOTS), &flow->curve, error) &&
         load_dense(weights, "mixing", width, 9, &flow->mixing, error);
}

static gboolean load_sensors(const FgWeights *weights, FgFlow *flow, GError **error) {
  gsize shape[6];
  if (!fg_weights_shape(weights, "taps", 6, shape, error))
    return FALSE;
  if (shape[2] < 1 || shape[2] > FG_FILTER_REACH + 1)
    return fg_weights_reject(weights, "taps", error);
  flow->radius = (int)shape[2] - 1;
  const gsize taps[] = {FG_PHONES, FG_FLOW_STOPS, shape[2], shape[2], 3, 3};
  const gsize variances[] = {FG_PHONES, FG_FLOW_STOPS, 2}, colour[] = {FG_PHONES, 3, 4};
  return (flow->taps = fg_weights_tensor(weights, "taps", 6, taps, error)) &&
         (flow->colour = fg_weights_tensor(weights, "colour", 3, colour, error)) &&
         (flow->log_variances = fg_weights_tensor(weights, "log_variances", 3, variances, error));
}

FgFlow *fg_flow_load(const FgWeights *weights, GError **error) {
  g_autoptr(FgFlow) flow = g_new0(FgFlow, 1);
  if (!load_sensors(weights, flow, error) || !load_network(weights, flow, error))
    return NULL;
  return g_steal_pointer(&flow);
}

void fg_flow_free(FgFlow *flow) {
  const FgDense *layers[] = {&flow->first, &flow->second, &flow->curve, &flow->mixing};
  for (gsize i = 0; i < G_N_ELEMENTS(layers); i++) {
    g_free(layers[i]->weights);
    g_free(layers[i]->biases);
  }
  g_free(flow->log_variances);
  g_free(flow->colour);
  g_free(flow->taps);
  g_free(flow->camera_bias);
  g_free(flow);
}

/* Between values[0] and values[stride]. */
static float between(const float *values, int stride, float share) {
  return (1 - share) * values[0] + share * values[stride];
}

void fg_flow_look(const FgFlow *flow, int phone, double iso, FgLook *look) {
  float place = log2(iso / 100);
  int stop = CLAMP((int)place, 0, FG_FLOW_STOPS - 2), cell = phone * FG_FLOW_STOPS + stop;
  float share = MAX(place, 0) - stop;
  /* Below ISO 100, theory takes over: shot variance goes with the gain, read with its square. */
  float log_gain = MIN(place, 0) * G_LN2;
  *look = (FgLook){
      .phone = phone,
      .log_shot = between(flow->log_variances + 2 * cell, 2, share) + log_gain,
      .log_read = between(flow->log_variances + 2 * cell + 1, 2, share) + 2 * log_gain,
      .saturation = 1,
      .chroma = 1,
      .mixed = TRUE,
      .filter.radius = flow->radius,
  };
  int side = flow->radius + 1, size = side * side * 9;
  for (int i = 0; i < size; i++)
    look->filter.taps[i / 9 / side][i / 9 % side][i / 3 % 3][i % 3] =
        between(flow->taps + cell * size + i, size, share);
}
