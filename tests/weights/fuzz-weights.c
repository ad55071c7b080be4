/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Any bytes, as the weights of either filter, give an error or a render that ends. */

#include <flashgrain.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <unistd.h>

enum { SIDE = 8, FLOATS = 4 * SIDE * SIDE };

static const FlashgrainRun one_thread = {.threads = 1};

static gboolean add_noise(const char *weights, const FlashgrainSource *source,
                          const FlashgrainSink *sink, GError **error) {
  FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
  settings.weights = weights;
  g_autoptr(FlashgrainNoisePlan) plan = flashgrain_noise_plan(&settings, error);
  return plan && flashgrain_noise_render(plan, source, 1, sink, &one_thread, error);
}

static gboolean denoise(const char *weights, const FlashgrainSource *source,
                        const FlashgrainSink *sink, GError **error) {
  FlashgrainDenoiseSetup setup = flashgrain_denoise_setup_defaults();
  const FlashgrainDenoiseSettings settings = flashgrain_denoise_defaults();
  setup.weights = weights;
  g_autoptr(FlashgrainDenoisePlan) plan =
      flashgrain_denoise_analyse(&setup, source, NULL, &one_thread, error);
  return plan &&
         flashgrain_denoise_render(plan, &settings, source, NULL, 1, sink, &one_thread, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *path = NULL;
  const int file = g_file_open_tmp(NULL, &path, NULL);
  g_assert_cmpint(write(file, data, size), ==, (gssize)size);
  close(file);

  float pixels[FLOATS], result[FLOATS];
  for (int i = 0; i < FLOATS; i++)
    pixels[i] = (float)(i % 7 + 1) / 7;
  const FlashgrainRect rect = {0, 0, SIDE, SIDE};
  const FlashgrainBuffer in = {pixels, 4 * SIDE, rect}, out = {result, 4 * SIDE, rect};
  const FlashgrainSource source = flashgrain_buffer_source(&in);
  const FlashgrainSink sink = flashgrain_buffer_sink(&out);
  for (int filter = 0; filter < 2; filter++) {
    g_autoptr(GError) error = NULL;
    const gboolean rendered = (filter ? denoise : add_noise)(path, &source, &sink, &error);
    g_assert_true(rendered == !error);
    g_assert_true(rendered || g_utf8_validate(error->message, -1, NULL));
  }
  g_unlink(path);
  return 0;
}
