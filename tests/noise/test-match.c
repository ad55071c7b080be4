/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Matches profiles to made-up scenes whose noise is known. */

#include "support.h"

enum { SIDE = 160 };

/* Mid tones on the left, and on the right a texture that is stronger than any noise here. */
static Image *scene(void) {
  Image *image = image_flat(SIDE, SIDE, 0);
  g_autoptr(Image) random = image_random(image->rect, 1);
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++) {
      float texture =
          0.2F * (fg_buffer_pixel(random, x / 2, y / 2)[0] - 0.5F) + 0.1F * sinf(x + y / 3.F);
      for (int c = 0; c < 3; c++)
        fg_buffer_pixel(image, x, y)[c] =
            0.3F + 0.3F * y / SIDE - 0.02F * c + (x > SIDE / 3 ? texture : 0);
    }
  return image;
}

static char *try_match(const Image *photo, const Image *clean, int threads, GError **error) {
  g_autoptr(FlashgrainMatcher) matcher = flashgrain_matcher_new();
  FlashgrainSource sources[] = {flashgrain_buffer_source(photo),
                                flashgrain_buffer_source(clean ? clean : photo)};
  FlashgrainRun run = {.threads = threads};
  if (!flashgrain_matcher_add(matcher, &sources[0], clean ? &sources[1] : NULL, &run, error))
    return NULL;
  return flashgrain_matcher_profile(matcher, &run, error);
}

static char *match(const Image *photo, const Image *clean) {
  GError *error = NULL;
  char *profile = try_match(photo, clean, 1, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(strlen(profile), <, FLASHGRAIN_PROFILE_SIZE);
  return profile;
}

static Image *profile_noise(const char *profile, float grey) {
  FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
  settings.profile = profile;
  return noise_on(&settings, SIDE, grey);
}

static void assert_like(const char *profile, const FlashgrainNoiseSettings *truth, float grey,
                        double tolerance) {
  g_autoptr(Image) found = profile_noise(profile, grey);
  g_autoptr(Image) wanted = noise_on(truth, SIDE, grey);
  const int channels[] = {0, 1, 2, LUMA, CHROMA};
  for (gsize i = 0; i < G_N_ELEMENTS(channels); i++) {
    assert_near_ratio(deviation(found, channels[i]), deviation(wanted, channels[i]), tolerance);
    g_assert_cmpfloat_with_epsilon(correlation(found, found, channels[i], 1, 0),
                                   correlation(wanted, wanted, channels[i], 1, 0), 0.08);
  }
}

static void known_noise_is_recovered(void) {
  g_autoptr(Image) clean = scene();
  FlashgrainNoiseSettings truth = settings_at("nexus-6", 400);
  g_autoptr(Image) photo = noisy(&truth, clean);
  g_autofree char *blind = match(photo, NULL);
  g_autofree char *paired = match(photo, clean);
  assert_like(blind, &truth, 0.45F, 0.08);
  assert_like(paired, &truth, 0.45F, 0.06);
  /* Tones that the scene lacks. */
  assert_like(blind, &truth, 0.12F, 0.3);
  assert_like(blind, &truth, 0.85F, 0.3);
}

static void coarse_grain_with_little_colour_is_recovered(void) {
  g_autoptr(Image) clean = scene();
  FlashgrainNoiseSettings truth = settings_at("pixel", 800);
  truth.grain_size = 1.8;
  truth.chroma = 0.3;
  g_autoptr(Image) photo = noisy(&truth, clean);
  g_autofree char *profile = match(photo, NULL);
  assert_like(profile, &truth, 0.45F, 0.12);
}

static void a_grey_photo_gives_grey_noise(void) {
  g_autoptr(Image) clean = image_flat(SIDE, SIDE, 0.4F);
  FlashgrainNoiseSettings truth = settings_at("pixel", 3200);
  truth.chroma = 0;
  g_autoptr(Image) photo = noisy(&truth, clean);
  g_autofree char *profile = match(photo, NULL);
  for (int tenths = 1; tenths < 10; tenths += 3) {
    g_autoptr(Image) found = profile_noise(profile, tenths / 10.F);
    g_assert_cmpfloat(deviation(found, CHROMA) + fabs(mean(found, CHROMA)), <, 0.1 * CODE);
    if (tenths == 4)
      assert_near_ratio(deviation(found, LUMA), deviation(photo, LUMA), 0.05);
  }
}

static void texture_is_not_taken_for_noise(void) {
  g_autoptr(Image) clean = scene();
  g_autofree char *profile = match(clean, NULL);
  g_autoptr(Image) found = profile_noise(profile, 0.45F);
  g_assert_cmpfloat(deviation(found, LUMA), <, 0.5 * CODE);
}

static void frames_holes_and_odd_pixels_are_left_out(void) {
  g_autoptr(Image) clean = image_flat(SIDE, SIDE, 0.45F);
  FlashgrainNoiseSettings truth = settings_at("lg-g4", 800);
  g_autoptr(Image) photo = noisy(&truth, clean);
  const float fills[][4] = {{1, 1, 1, 1}, {0.5F, 0.5F, 0.5F, 1}, {0, 0, 0, 1}};
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++) {
      float *pixel = fg_buffer_pixel(photo, x, y);
      if (y < 3 * 27)
        memcpy(pixel, fills[y / 27], sizeof fills[0]);
      else if (x < 30)
        memcpy(pixel, (float[]){0.3F + pixel[0] / 9, 0.3F, 0.3F, 0}, sizeof fills[0]);
    }
  fg_buffer_pixel(photo, 100, 100)[0] = NAN;
  fg_buffer_pixel(photo, 140, 120)[1] = INFINITY;
  g_autofree char *profile = match(photo, NULL);
  assert_like(profile, &truth, 0.45F, 0.08);
}

static void too_little_to_measure_is_said(void) {
  FlashgrainNoiseSettings truth = flashgrain_noise_defaults();
  g_autoptr(Image) flat = image_flat(SIDE, SIDE, 0.5F);
  g_autoptr(Image) photo = noisy(&truth, flat);
  g_autoptr(Image) small = image_copy(photo, (FlashgrainRect){5, 5, 47, 47});
  g_autoptr(Image) line = image_copy(photo, (FlashgrainRect){0, 0, SIDE, 1});
  const Image *cases[][2] = {{flat, NULL}, {small, NULL}, {line, NULL}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(try_match(cases[i][0], cases[i][1], 1, &error));
    g_assert_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_UNMEASURABLE);
  }
  g_autoptr(Image) enough = image_copy(photo, (FlashgrainRect){5, 5, 48, 48});
  g_autofree char *profile = match(enough, NULL);
  assert_like(profile, &truth, 0.5F, 0.15);
}

static void a_wrong_clean_version_is_refused(void) {
  g_autoptr(Image) photo = scene();
  g_autoptr(Image) other = image_flat(SIDE, SIDE - 1, 0.5F);
  g_autoptr(GError) size_error = NULL;
  g_assert_null(try_match(photo, other, 1, &size_error));
  g_assert_error(size_error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SIZE);
  g_autoptr(GError) same_error = NULL;
  g_assert_null(try_match(photo, photo, 1, &same_error));
  g_assert_error(same_error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_UNMEASURABLE);
}

static void any_thread_count_gives_the_same_profile(void) {
  g_autoptr(Image) clean = scene();
  FlashgrainNoiseSettings truth = flashgrain_noise_defaults();
  g_autoptr(Image) photo = noisy(&truth, clean);
  g_autofree char *single = match(photo, NULL);
  g_autofree char *shared = try_match(photo, NULL, 7, NULL);
  g_assert_cmpstr(shared, ==, single);
}

static void any_picture_gives_a_usable_profile_or_a_message(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  for (int round = 0; round < 12; round++) {
    g_autoptr(Image) photo = image_random((FlashgrainRect){-9, 4, 64, 64}, round);
    float base = g_rand_double(random), spread = exp(g_rand_double_range(random, -12, 2));
    int period = (int[]){64 * 64 * 4, 64 * 4, 8, 4 * 65}[round % 4], live = round / 4 + 1;
    for (int i = 64 * 64 * 4 - 1; i >= 0; i--)
      photo->pixels[i] =
          i % 4 == 3 ? 1 : base + (i % 4 < live) * spread * (photo->pixels[i % period] - 0.5F);
    g_autoptr(GError) error = NULL;
    g_autofree char *profile = try_match(photo, NULL, 1, &error);
    if (!profile) {
      g_assert_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_UNMEASURABLE);
      continue;
    }
    g_autoptr(Image) found = profile_noise(profile, base);
    g_assert_cmpfloat(deviation(found, LUMA), <, spread + 0.1 * CODE);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/match/known", known_noise_is_recovered);
  g_test_add_func("/match/coarse", coarse_grain_with_little_colour_is_recovered);
  g_test_add_func("/match/grey", a_grey_photo_gives_grey_noise);
  g_test_add_func("/match/texture", texture_is_not_taken_for_noise);
  g_test_add_func("/match/left-out", frames_holes_and_odd_pixels_are_left_out);
  g_test_add_func("/match/too-little", too_little_to_measure_is_said);
  g_test_add_func("/match/wrong-clean", a_wrong_clean_version_is_refused);
  g_test_add_func("/match/threads", any_thread_count_gives_the_same_profile);
  g_test_add_func("/match/any", any_picture_gives_a_usable_profile_or_a_message);
  return g_test_run();
}
