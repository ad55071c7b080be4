/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Each control does what its label says, and little else. */

#include "support.h"

enum { SIDE = 128 };

static void amount_scales_the_noise(void) {
  FlashgrainNoiseSettings settings = settings_at("pixel", 3200);
  g_autoptr(Image) plain = noise_on(&settings, SIDE, 0.4F);
  settings.amount = 2.5;
  g_autoptr(Image) more = noise_on(&settings, SIDE, 0.4F);
  assert_near_ratio(deviation(more, 0), 2.5 * deviation(plain, 0), 1e-3);
  settings.amount = 0;
  g_autoptr(Image) image = image_random((FlashgrainRect){0, 0, 40, 40}, 1);
  for (int keep = 0; keep < 2; keep++) {
    settings.keep_tones = settings.clipped = keep;
    g_autoptr(Image) same = noisy(&settings, image);
    g_assert_true(image_equal(same, image));
  }
}

static void luma_and_chroma_are_separate(void) {
  FlashgrainNoiseSettings settings = settings_at("nexus-6", 1600);
  g_autoptr(Image) plain = noise_on(&settings, SIDE, 0.4F);
  settings.luma = 1.5;
  settings.chroma = 0.25;
  g_autoptr(Image) changed = noise_on(&settings, SIDE, 0.4F);
  assert_near_ratio(deviation(changed, LUMA), 1.5 * deviation(plain, LUMA), 1e-3);
  assert_near_ratio(deviation(changed, CHROMA), 0.25 * deviation(plain, CHROMA), 1e-3);
}

static void no_chroma_leaves_grey_grey(void) {
  FlashgrainNoiseSettings settings = settings_at("galaxy-s6", 3200);
  settings.chroma = 0;
  settings.keep_tones = settings.clipped = TRUE;
  for (int tenths = 0; tenths <= 10; tenths++) {
    g_autoptr(Image) noise = noise_on(&settings, 32, tenths / 10.F);
    g_assert_cmpfloat(fabs(mean(noise, CHROMA)) + deviation(noise, CHROMA), <, 0.5 * CODE);
  }
}

static void grain_size_keeps_the_strength(void) {
  FlashgrainNoiseSettings settings = settings_at("lg-g4", 800);
  g_autoptr(Image) plain = noise_on(&settings, 2 * SIDE, 0.5F);
  const double sizes[] = {0.5, 1.01, 2, 4};
  double before = -1;
  for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
    settings.grain_size = sizes[i];
    g_autoptr(Image) noise = noise_on(&settings, 2 * SIDE, 0.5F);
    assert_near_ratio(deviation(noise, 0), deviation(plain, 0), 0.05);
    g_assert_cmpfloat(correlation(noise, noise, 0, 1, 0), >, before + 0.05);
    before = correlation(noise, noise, 0, 1, 0);
    if (sizes[i] > 1)
      g_assert_cmpfloat_with_epsilon(correlation(noise, noise, 0, (int)sizes[i], 0),
                                     correlation(plain, plain, 0, 1, 0), 0.06);
  }
}

static void each_tone_control_reaches_its_own_tones(void) {
  const float greys[] = {0.05F, 0.5F, 0.95F};
  for (int i = 0; i < 9; i++) {
    FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
    g_autoptr(Image) plain = noise_on(&settings, 32, greys[i % 3]);
    *(double *[]){&settings.shadows, &settings.midtones, &settings.highlights}[i / 3] = 2;
    g_autoptr(Image) changed = noise_on(&settings, 32, greys[i % 3]);
    assert_near_ratio(deviation(changed, 1), (i / 3 == i % 3 ? 2 : 1) * deviation(plain, 1), 0.03);
  }
}

static void keep_tones_removes_the_mean_shift(void) {
  const float greys[] = {0.06F, 0.2F, 0.5F, 0.9F};
  FlashgrainNoiseSettings settings = settings_at("galaxy-s6", 3200);
  double faithful_shift = 0;
  for (gsize i = 0; i < 2 * G_N_ELEMENTS(greys); i++) {
    settings.clipped = i % 2;
    settings.keep_tones = FALSE;
    g_autoptr(Image) faithful = noise_on(&settings, 32, greys[i / 2]);
    faithful_shift = MAX(faithful_shift, fabs(mean(faithful, 0)));
    settings.keep_tones = TRUE;
    g_autoptr(Image) kept = noise_on(&settings, 3 * SIDE, greys[i / 2]);
    for (int c = 0; c < 3; c++)
      g_assert_cmpfloat(fabs(mean(kept, c)), <, 0.7 * CODE);
  }
  g_assert_cmpfloat(faithful_shift, >, 3 * CODE);
}

static void black_grey_and_white_all_show_noise(void) {
  gsize count;
  const FlashgrainCamera *cameras = flashgrain_cameras(&count);
  for (int i = 0; i < 5 * 6; i++) {
    FlashgrainNoiseSettings settings = settings_at(cameras[i / 6].id, 3200);
    settings.clipped = TRUE;
    settings.keep_tones = i % 2;
    g_autoptr(Image) noise = noise_on(&settings, 48, i % 3 / 2.F);
    g_assert_cmpfloat(deviation(noise, LUMA), >, 0.5 * CODE);
    g_assert_cmpfloat(fabs(mean(noise, LUMA)), <,
                      (settings.keep_tones ? 1 : 2) * deviation(noise, LUMA));
  }
}

static void noise_only_merges_to_the_filter_s_result(void) {
  FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
  g_autoptr(Image) image = image_random((FlashgrainRect){0, 0, 30, 30}, 2);
  g_autoptr(Image) result = noisy(&settings, image);
  settings.noise_only = TRUE;
  g_autoptr(Image) layer = noisy(&settings, image);
  for (int i = 0; i < 30 * 30 * 4; i++)
    if (i % 4 < 3)
      g_assert_cmpfloat_with_epsilon(image->pixels[i] + layer->pixels[i] - 0.5F, result->pixels[i],
                                     1e-6);
}

static void assert_refused(const FlashgrainNoiseSettings *settings, const char *cause) {
  g_autoptr(GError) error = NULL;
  g_assert_null(flashgrain_noise_plan(settings, &error));
  g_assert_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SETTING);
  g_assert_nonnull(strstr(error->message, cause));
}

static void a_bad_setting_is_named(void) {
  gsize count;
  const FlashgrainControl *controls = flashgrain_noise_controls(&count);
  for (gsize i = 0; i < 3 * count; i++) {
    const FlashgrainControl *control = &controls[i / 3];
    FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
    G_STRUCT_MEMBER(double, &settings, control->offset) =
        (double[]){control->minimum - 0.1, control->maximum + 0.1, NAN}[i % 3];
    assert_refused(&settings, control->name);
  }
  FlashgrainNoiseSettings settings = settings_at("brownie", 800);
  assert_refused(&settings, "brownie");
  settings = flashgrain_noise_defaults();
  settings.model_version = 99;
  assert_refused(&settings, "99");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/controls/amount", amount_scales_the_noise);
  g_test_add_func("/controls/luma-chroma", luma_and_chroma_are_separate);
  g_test_add_func("/controls/no-chroma", no_chroma_leaves_grey_grey);
  g_test_add_func("/controls/grain-size", grain_size_keeps_the_strength);
  g_test_add_func("/controls/tones", each_tone_control_reaches_its_own_tones);
  g_test_add_func("/controls/keep-tones", keep_tones_removes_the_mean_shift);
  g_test_add_func("/controls/black-and-white", black_grey_and_white_all_show_noise);
  g_test_add_func("/controls/noise-only", noise_only_merges_to_the_filter_s_result);
  g_test_add_func("/controls/bad", a_bad_setting_is_named);
  return g_test_run();
}
