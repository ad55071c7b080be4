/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "support.h"

static gsize floats_in(FlashgrainRect rect) {
  return (gsize)rect.width * rect.height * 4;
}

static Image *image_new(FlashgrainRect rect) {
  Image *image = g_malloc0(sizeof(Image) + floats_in(rect) * sizeof(float));
  *image = (Image){(float *)(image + 1), (gsize)rect.width * 4, rect};
  return image;
}

Image *image_flat(int width, int height, float grey) {
  Image *image = image_new((FlashgrainRect){0, 0, width, height});
  for (gsize i = 0; i < floats_in(image->rect); i++)
    image->pixels[i] = i % 4 < 3 ? grey : 1;
  return image;
}

Image *image_random(FlashgrainRect rect, guint32 seed) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  Image *image = image_new(rect);
  for (gsize i = 0; i < floats_in(rect); i++)
    image->pixels[i] = g_rand_double(random);
  return image;
}

Image *image_copy(const Image *image, FlashgrainRect rect) {
  Image *copy = image_new(rect);
  FlashgrainSource source = flashgrain_buffer_source(image);
  source.read(copy, source.data);
  return copy;
}

Image *image_difference(const Image *image, const Image *less) {
  Image *difference = image_copy(image, image->rect);
  for (gsize i = 0; i < floats_in(image->rect); i++)
    difference->pixels[i] -= less->pixels[i];
  return difference;
}

void image_clip(Image *image) {
  for (gsize i = 0; i < floats_in(image->rect); i++)
    image->pixels[i] = CLAMP(image->pixels[i], 0, 1);
}

gboolean image_equal(const Image *a, const Image *b) {
  return floats_in(a->rect) == floats_in(b->rect) &&
         memcmp(a->pixels, b->pixels, floats_in(a->rect) * sizeof(float)) == 0;
}

FlashgrainNoiseSettings settings_at(const char *camera, double iso) {
  FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
  settings.camera = camera;
  settings.iso = iso;
  return settings;
}

Image *render(const FlashgrainNoiseSettings *settings, const Image *image, double scale,
              FlashgrainRect region, int threads) {
  GError *error = NULL;
  g_autoptr(FlashgrainNoisePlan) plan = flashgrain_noise_plan(settings, &error);
  g_assert_no_error(error);
  Image *result = image_new(region);
  FlashgrainSource source = flashgrain_buffer_source(image);
  FlashgrainSink sink = flashgrain_buffer_sink(result);
  flashgrain_noise_render(plan, &source, scale, &sink, &(FlashgrainRun){.threads = threads},
                          &error);
  g_assert_no_error(error);
  return result;
}

Image *noisy(const FlashgrainNoiseSettings *settings, const Image *image) {
  return render(settings, image, 1, image->rect, 1);
}

Image *noise_on(const FlashgrainNoiseSettings *settings, int side, float grey) {
  g_autoptr(Image) clean = image_flat(side, side, grey);
  g_autoptr(Image) result = noisy(settings, clean);
  if (settings->clipped)
    image_clip(result);
  return image_difference(result, clean);
}

static double value_at(const Image *image, int x, int y, int channel) {
  const float *pixel = image->pixels + y * image->stride + 4 * (gsize)x;
  if (channel == LUMA)
    return 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2];
  return channel == CHROMA ? pixel[0] - pixel[2] : pixel[channel];
}

double mean(const Image *image, int channel) {
  double sum = 0;
  for (int y = 0; y < image->rect.height; y++)
    for (int x = 0; x < image->rect.width; x++)
      sum += value_at(image, x, y, channel);
  return sum / image->rect.width / image->rect.height;
}

static double covariance(const Image *a, const Image *b, int channel, int dx, int dy) {
  double sum = 0, mean_a = mean(a, channel), mean_b = mean(b, channel);
  int width = a->rect.width - dx, height = a->rect.height - dy;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      sum +=
          (value_at(a, x, y, channel) - mean_a) * (value_at(b, x + dx, y + dy, channel) - mean_b);
  return sum / width / height;
}

double deviation(const Image *image, int channel) {
  return sqrt(covariance(image, image, channel, 0, 0));
}

double correlation(const Image *a, const Image *b, int channel, int dx, int dy) {
  return covariance(a, b, channel, dx, dy) / deviation(a, channel) / deviation(b, channel);
}

char *read_fixture(const char *name) {
  char *text = NULL;
  g_assert_true(
      g_file_get_contents(g_test_get_filename(G_TEST_DIST, name, NULL), &text, NULL, NULL));
  return text;
}
