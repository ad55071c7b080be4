/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Adds camera noise to a gradient, takes it out again, and prints the error of each. */

#include <flashgrain.h>
#include <stdio.h>

enum { SIDE = 256, FLOATS = 4 * SIDE * SIDE };

static gboolean add_noise(const FlashgrainBuffer *in, const FlashgrainBuffer *out, GError **error) {
  FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
  settings.camera = "pixel";
  settings.iso = 3200;
  const FlashgrainSource source = flashgrain_buffer_source(in);
  const FlashgrainSink sink = flashgrain_buffer_sink(out);
  g_autoptr(FlashgrainNoisePlan) plan = flashgrain_noise_plan(&settings, error);
  return plan && flashgrain_noise_render(plan, &source, 1, &sink, NULL, error);
}

static gboolean denoise(const FlashgrainBuffer *in, const FlashgrainBuffer *out, GError **error) {
  const FlashgrainDenoiseSetup setup = flashgrain_denoise_setup_defaults();
  const FlashgrainDenoiseSettings settings = flashgrain_denoise_defaults();
  const FlashgrainSource photo = flashgrain_buffer_source(in);
  const FlashgrainSource *flash = NULL; /* or the same scene, shot with flash */
  const FlashgrainSink sink = flashgrain_buffer_sink(out);
  g_autoptr(FlashgrainDenoisePlan) plan =
      flashgrain_denoise_analyse(&setup, &photo, flash, NULL, error);
  return plan && flashgrain_denoise_render(plan, &settings, &photo, flash, 1, &sink, NULL, error);
}

static double squared_error(const FlashgrainBuffer *a, const FlashgrainBuffer *b) {
  double sum = 0;
  for (int i = 0; i < FLOATS; i++)
    sum += (a->pixels[i] - b->pixels[i]) * (a->pixels[i] - b->pixels[i]);
  return sum;
}

int main(void) {
  static float pixels[3][FLOATS];
  const FlashgrainRect whole = {0, 0, SIDE, SIDE};
  const FlashgrainBuffer clean = {pixels[0], 4 * SIDE, whole};
  const FlashgrainBuffer noisy = {pixels[1], 4 * SIDE, whole};
  const FlashgrainBuffer restored = {pixels[2], 4 * SIDE, whole};
  for (int i = 0; i < FLOATS; i++)
    clean.pixels[i] = i % 4 == 3 ? 1 : (float)i / FLOATS;

  g_autoptr(GError) error = NULL;
  if (!add_noise(&clean, &noisy, &error) || !denoise(&noisy, &restored, &error)) {
    fprintf(stderr, "%s\n", error->message);
    return 1;
  }
  const double before = squared_error(&noisy, &clean), after = squared_error(&restored, &clean);
  printf("Squared error: %.1f with noise, %.1f after denoising\n", before, after);
  return after < before ? 0 : 1;
}
