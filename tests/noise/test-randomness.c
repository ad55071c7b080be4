/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Grain must be Gaussian underneath, and never repeat within an image or between images. */

#include "noise/kernels.h"
#include "support.h"

enum { COUNT = 1 << 14 };

static float *white(guint32 seed, int x, int y, int channel, int count) {
  float *values = g_new(float, count);
  fg_sample_kernels(fg_isa())->white(seed, x, y, channel, count, values);
  return values;
}

/* In standard errors. */
static double likeness(const float *a, const float *b) {
  double sum = 0;
  for (int i = 0; i < COUNT; i++)
    sum += a[i] * b[i];
  return fabs(sum) / sqrt(COUNT);
}

static void white_noise_is_a_unit_gaussian(void) {
  enum { MANY = 1 << 20 };
  g_autofree float *values = white(1, 0, 0, 0, MANY);
  for (int halves = -8; halves <= 8; halves++) {
    int below = 0;
    for (int i = 0; i < MANY; i++)
      below += values[i] < halves / 2.;
    double share = erfc(-halves / 2. / G_SQRT2) / 2;
    g_assert_cmpfloat_with_epsilon(below, share * MANY, 4.5 * sqrt(MANY * share * (1 - share)));
  }
}

static void no_row_repeats_itself_or_another(void) {
  g_autofree float *first = white(7, 0, 0, 0, COUNT);
  for (int step = 1; step < 600; step++) {
    /* Every near distance, then the powers of two at which tiles and counters wrap. */
    int distance = step < 570 ? step : 1 << (step - 570);
    g_autofree float *along = white(7, distance, 0, 0, COUNT);
    g_autofree float *below = white(7, step % 3 - 1, distance, 0, COUNT);
    g_assert_cmpfloat(likeness(first, along), <, 4.5);
    g_assert_cmpfloat(likeness(first, below), <, 4.5);
  }
}

static void neighbouring_seeds_and_channels_are_unrelated(void) {
  g_autofree float *first = white(0, 0, 0, 0, COUNT);
  for (int other = 1; other < 60; other++)
    for (int shift = 0; shift < 9; shift++) {
      g_autofree float *second = white(other / 3, shift % 3 - 1, shift / 3 - 1, other % 3, COUNT);
      g_assert_cmpfloat(likeness(first, second), <, 4.5);
    }
}

static void grain_is_correlated_only_nearby(void) {
  FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
  g_autoptr(Image) noise = noise_on(&settings, 400, 0.5F);
  g_assert_cmpfloat(correlation(noise, noise, 0, 1, 0), >, 0.3);
  for (int distance = 8; distance <= 256; distance *= 2) {
    g_assert_cmpfloat(fabs(correlation(noise, noise, 0, distance, 0)), <, 0.03);
    g_assert_cmpfloat(fabs(correlation(noise, noise, 0, 0, distance)), <, 0.03);
  }
}

static void each_file_of_a_set_has_its_own_seed(void) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (int i = 0; i < 1000; i++) {
    g_autofree char *name = g_strdup_printf("IMG_%04d.jpg", i / 2);
    g_assert_true(g_hash_table_add(seen, GUINT_TO_POINTER(flashgrain_image_seed(i % 2, name))));
  }
  g_assert_cmpuint(flashgrain_image_seed(3, "one/caf\xC3\xA9.png"), ==,
                   flashgrain_image_seed(3, "/two/cafe\xCC\x81.png"));
  g_assert_cmpuint(flashgrain_image_seed(3, "\xE9.png"), !=, flashgrain_image_seed(3, "\xE8.png"));
  /* darktable's histories depend on the rule. */
  g_assert_cmpuint(flashgrain_image_seed(0, "IMG_0001.CR2"), ==, 1491155264);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/randomness/gaussian", white_noise_is_a_unit_gaussian);
  g_test_add_func("/randomness/rows", no_row_repeats_itself_or_another);
  g_test_add_func("/randomness/seeds", neighbouring_seeds_and_channels_are_unrelated);
  g_test_add_func("/randomness/grain", grain_is_correlated_only_nearby);
  g_test_add_func("/randomness/image-seeds", each_file_of_a_set_has_its_own_seed);
  return g_test_run();
}
