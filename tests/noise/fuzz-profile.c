/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Any text is either refused with a message, or gives finite noise. A whole render would be a
 * hundred times slower, so this runs the flow on a few colours. */

#include "noise/kernels.h"
#include "noise/profile.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
  static FgFlow *flow;
  if (!flow) {
    g_autoptr(FgWeights) weights = fg_weights_open(NULL, FG_FLOW_BUILTIN, NULL);
    flow = fg_flow_load(weights, NULL);
  }
  g_autofree char *text = g_strndup((const char *)data, size);
  g_autoptr(GError) error = NULL;
  FgLook look;
  if (!fg_profile_read(text, &look, &error)) {
    g_assert_nonnull(error);
    return 0;
  }
  static const float colours[3][3] = {{0, 0, 0}, {0.9F, 0.4F, 0.1F}, {1, 1, 1}};
  FgMoments moments[3];
  float covariance[3][3];
  fg_curve_kernels(fg_isa())->moments(flow, &look, colours, 3, moments);
  fg_filter_covariance(&look.filter, covariance);
  for (int i = 0; i < 3; i++)
    for (int c = 0; c < 3; c++)
      g_assert_true(isfinite(moments[i].mean[c] + moments[i].deviation[c] + 1 / covariance[c][c]));
  return 0;
}
