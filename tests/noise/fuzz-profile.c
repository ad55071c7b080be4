/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Any text is either refused with a message, or gives finite noise. */

#include "flashgrain.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
  g_autofree char *text = g_strndup((const char *)data, size);
  g_autoptr(GError) error = NULL;
  FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
  settings.profile = text;
  settings.keep_tones = settings.clipped = size % 2;
  settings.grain_size = size % 3 ? 1 : 2;
  g_autoptr(FlashgrainNoisePlan) plan = flashgrain_noise_plan(&settings, &error);
  g_assert_true(!plan == !!error);
  if (!plan)
    return 0;
  float pixels[] = {0, 0, 0, 1, 0.9F, 0.4F, 0.1F, 1, 1, 1, 1, 1};
  FlashgrainBuffer buffer = {pixels, G_N_ELEMENTS(pixels), {0, 0, 3, 1}};
  FlashgrainSource source = flashgrain_buffer_source(&buffer);
  FlashgrainSink sink = flashgrain_buffer_sink(&buffer);
  g_assert_true(flashgrain_noise_render(plan, &source, size % 5 ? 1 : 0.3, &sink, NULL, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS(pixels); i++)
    g_assert_true(isfinite(pixels[i]));
  return 0;
}
