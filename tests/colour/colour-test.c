/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Every build of the colour kernels against sRGB's formula, and back. */

#include "colour/codes.h"
#include "colour/colour.h"

#include <math.h>

enum { MOST_PIXELS = 70, ROUNDS = 100 };

static double srgb(double linear) {
  return linear > 0.0031308 ? 1.055 * pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
}

static void check_row(const FgColourKernels *kernels, GRand *random) {
  FgColourSpace space = fg_colour_space();
  space.to_core[0][2] = 0.25F;
  space.from_core[0][2] = -0.25F;
  space.is_linear = g_rand_int_range(random, 0, 4) > 0;
  space.is_opaque = g_rand_boolean(random);
  const int count = g_rand_int_range(random, 1, MOST_PIXELS);
  const double brightest = exp2(g_rand_double_range(random, -12, 16));
  float light[4 * MOST_PIXELS], coded[4 * MOST_PIXELS] = {0}, back[4 * MOST_PIXELS] = {0};
  for (int i = 0; i < 4 * count; i++)
    light[i] = brightest * g_rand_double_range(random, i % 4 == 1 ? -1 : 0, 1);

  kernels->to_core(&space, light, coded, count);
  kernels->from_core(&space, coded, back, count);
  for (int i = 0; i < 4 * count; i++) {
    if (i % 4 == 3) {
      g_assert_cmpfloat(back[i], ==, space.is_opaque ? 1 : light[i]);
      continue;
    }
    const double mixed = light[i] + (i % 4 == 0 ? 0.25 * light[i + 2] : 0);
    const double expected = space.is_linear ? srgb(mixed) : mixed;
    g_assert_cmpfloat_with_epsilon(coded[i], expected, 2e-6 * MAX(1, fabs(expected)));
    g_assert_cmpfloat_with_epsilon(back[i], light[i], 1e-5 * brightest);
  }
  g_assert_cmpfloat(coded[4 * count], ==, 0);
}

static void test_builds(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (FgIsa isa = 0; isa <= fg_isa(); isa++)
    for (int round = 0; round < ROUNDS; round++)
      check_row(fg_colour_kernels(isa), random);
}

static void check_codes(const FgCodeKernels *kernels, GRand *random) {
  const float odd[] = {NAN, INFINITY, -INFINITY, 1e20F, -0.001F};
  const int count = g_rand_int_range(random, 1, MOST_PIXELS);
  float pixels[4 * MOST_PIXELS], back[4 * MOST_PIXELS] = {0};
  guint8 codes[3 * MOST_PIXELS] = {0};
  for (int i = 0; i < 4 * count; i++)
    pixels[i] = g_rand_int_range(random, 0, 8) ? (float)g_rand_double_range(random, -0.2, 1.2)
                                               : odd[i % G_N_ELEMENTS(odd)];
  codes[3 * count] = 7;
  const int done = kernels->from_floats(pixels, codes, count);
  g_assert_cmpint(done, >, count - 6);
  g_assert_cmpint(kernels->to_floats(codes, back, count), ==, done);
  for (int i = 0; i < 4 * done; i++) {
    const float wanted = i % 4 == 3 ? 1 : pixels[i] > 0 ? MIN(pixels[i], 1) : 0;
    g_assert_cmpfloat(back[i], ==, roundf(255 * wanted) / 255);
  }
  g_assert_cmpint(codes[3 * count], ==, 7);
  g_assert_cmpfloat(back[4 * count], ==, 0);
}

static void test_codes(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (FgIsa isa = 0; isa <= fg_isa(); isa++)
    for (int round = 0; fg_code_kernels(isa)->to_floats && round < ROUNDS; round++)
      check_codes(fg_code_kernels(isa), random);
}

static void test_a_bad_pixel_stays_alone(void) {
  float pixels[] = {NAN, 0, 0, 1, 0.25F, 0.25F, 0.25F, 0.5F, INFINITY, 0, 0, 1};
  const FlashgrainBuffer buffer = {pixels, G_N_ELEMENTS(pixels), {-1, 5, 3, 1}};
  flashgrain_encode(&buffer);
  g_assert_cmpfloat_with_epsilon(pixels[4], srgb(0.25), 2e-6);
  flashgrain_decode(&buffer);
  g_assert_cmpfloat_with_epsilon(pixels[4], 0.25, 2e-6);
  g_assert_cmpfloat(pixels[7], ==, 0.5F);
  g_assert_false(isfinite(pixels[0]) || isfinite(pixels[8]));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/colour/builds", test_builds);
  g_test_add_func("/colour/codes", test_codes);
  g_test_add_func("/colour/a-bad-pixel-stays-alone", test_a_bad_pixel_stays_alone);
  return g_test_run();
}
