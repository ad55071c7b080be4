/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Regions, threads, scales, and pixels that are out of the ordinary. */

#include "support.h"

static void any_thread_count_gives_the_same_bytes(void) {
  FlashgrainNoiseSettings settings = settings_at("nexus-6", 3200);
  g_autoptr(Image) image = image_random((FlashgrainRect){0, 0, 530, 270}, 1);
  g_autoptr(Image) single = noisy(&settings, image);
  g_assert_false(image_equal(single, image));
  const int counts[] = {2, 7, 64};
  for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
    g_autoptr(Image) shared = render(&settings, image, 1, image->rect, counts[i]);
    g_assert_true(image_equal(shared, single));
  }
}

static void a_region_equals_that_crop_of_the_whole(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  g_autoptr(Image) image = image_random((FlashgrainRect){-140, -70, 300, 150}, 2);
  const double scales[] = {1, 0.37, 2}, grain_sizes[] = {1, 3, 0.7};
  for (gsize i = 0; i < G_N_ELEMENTS(scales); i++) {
    FlashgrainNoiseSettings settings = settings_at("pixel", 1600);
    settings.grain_size = grain_sizes[i];
    g_autoptr(Image) whole = render(&settings, image, scales[i], image->rect, 1);
    for (int round = 0; round < 6; round++) {
      /* The first rounds are 1 x 1, 1 x N and N x 1. */
      int width = round < 2 ? 1 : g_rand_int_range(random, 2, 300);
      int height = round == 0 || round == 2 ? 1 : g_rand_int_range(random, 2, 150);
      FlashgrainRect rect = {g_rand_int_range(random, -140, 161 - width),
                             g_rand_int_range(random, -70, 81 - height), width, height};
      g_autoptr(Image) source = image_copy(image, rect);
      g_autoptr(Image) part = render(&settings, source, scales[i], rect, 1);
      g_autoptr(Image) crop = image_copy(whole, rect);
      g_assert_true(image_equal(part, crop));
    }
  }
}

static Image *shrink(const Image *image, int by) {
  Image *small = image_flat(image->rect.width / by, image->rect.height / by, 0);
  for (int y = 0; y < small->rect.height * by; y++)
    for (int x = 0; x < small->rect.width * by; x++)
      for (int c = 0; c < 3; c++)
        fg_buffer_pixel(small, x / by, y / by)[c] += fg_buffer_pixel(image, x, y)[c] / (by * by);
  return small;
}

static void a_zoomed_out_view_is_like_a_shrunk_export(void) {
  const float greys[] = {0.04F, 0.5F};
  for (int i = 0; i < 4; i++) {
    int by = i < 2 ? 2 : 5;
    FlashgrainNoiseSettings settings = settings_at("galaxy-s6", 1600);
    settings.clipped = TRUE;
    g_autoptr(Image) full = image_flat(80 * by, 80 * by, greys[i % 2]);
    g_autoptr(Image) exported = noisy(&settings, full);
    image_clip(exported);
    g_autoptr(Image) shrunk = shrink(exported, by);
    g_autoptr(Image) small = shrink(full, by);
    g_autoptr(Image) view = render(&settings, small, 1. / by, small->rect, 1);
    for (int c = 0; c < 3; c++) {
      assert_near_ratio(deviation(view, c), deviation(shrunk, c), 0.12);
      g_assert_cmpfloat_with_epsilon(mean(view, c), mean(shrunk, c), 1.5 * CODE);
      g_assert_cmpfloat_with_epsilon(correlation(view, view, c, 1, 0),
                                     correlation(shrunk, shrunk, c, 1, 0), 0.08);
    }
  }
}

static void an_odd_pixel_harms_no_other(void) {
  const float odd[][4] = {{NAN, NAN, NAN, 1}, {INFINITY, 0, -INFINITY, 1}, {1e30F, 0, 1, 0}};
  FlashgrainNoiseSettings settings = settings_at("lg-g4", 800);
  g_autoptr(Image) image = image_random((FlashgrainRect){0, 0, 40, 20}, 3);
  g_autoptr(Image) expected = noisy(&settings, image);
  for (gsize i = 0; i < G_N_ELEMENTS(odd); i++) {
    memcpy(fg_buffer_pixel(image, 17, 9), odd[i], sizeof odd[i]);
    g_autoptr(Image) result = noisy(&settings, image);
    memcpy(fg_buffer_pixel(result, 17, 9), fg_buffer_pixel(expected, 17, 9), sizeof odd[i]);
    g_assert_true(image_equal(result, expected));
  }
}

static void alpha_is_unchanged(void) {
  FlashgrainNoiseSettings settings = settings_at("lg-g4", 6400);
  g_autoptr(Image) image = image_random((FlashgrainRect){0, 0, 37, 11}, 4);
  g_autoptr(Image) result = noisy(&settings, image);
  for (int i = 3; i < 37 * 11 * 4; i += 4)
    g_assert_cmpfloat(result->pixels[i], ==, image->pixels[i]);
}

static void values_outside_the_range_survive(void) {
  FlashgrainNoiseSettings settings = settings_at("pixel", 800);
  const float greys[] = {-0.5F, 3};
  for (gsize i = 0; i < G_N_ELEMENTS(greys); i++) {
    g_autoptr(Image) noise = noise_on(&settings, 64, greys[i]);
    g_assert_cmpfloat(fabs(mean(noise, LUMA)), <, 5 * CODE);
    g_assert_cmpfloat(deviation(noise, LUMA), >, 0.5 * CODE);
  }
}

static gboolean refuse(G_GNUC_UNUSED double fraction, G_GNUC_UNUSED gpointer data) {
  return FALSE;
}

static void a_render_can_be_cancelled(void) {
  FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
  g_autoptr(FlashgrainNoisePlan) plan = flashgrain_noise_plan(&settings, NULL);
  g_autoptr(Image) image = image_flat(8, 8, 0.5F);
  FlashgrainSource source = flashgrain_buffer_source(image);
  FlashgrainSink sink = flashgrain_buffer_sink(image);
  g_autoptr(GError) error = NULL;
  flashgrain_noise_render(plan, &source, 1, &sink, &(FlashgrainRun){.progress = refuse}, &error);
  g_assert_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_CANCELLED);
}

/* Saved edits name a model version, so its pixels must never change. New weights or a new sampler
 * need a new version. */
static void model_version_1_renders_as_it_always_did(void) {
  static const float pinned[][3] = {
      {0.15763F, 0.85091F, 0.35393F},   {-0.03149F, 0.80185F, 0.32117F},
      {-0.66120F, 0.81428F, -0.01057F}, {-0.17228F, 0.77873F, -0.16064F},
      {-0.27280F, 0.81263F, 0.26265F},  {0.08145F, 0.83643F, 0.27913F},
      {0.00133F, 0.85267F, 0.42156F},   {0.18495F, 0.81773F, 0.39443F},
      {0.11273F, 0.88983F, 0.45844F},
  };
  g_autoptr(Image) image = image_random((FlashgrainRect){1000, -3, 1, 1}, 5);
  gsize count;
  const FlashgrainCamera *cameras = flashgrain_cameras(&count);
  g_autofree char *profile = read_fixture("version-1.profile");
  for (gsize i = 0; i < G_N_ELEMENTS(pinned); i++) {
    FlashgrainNoiseSettings settings = settings_at(cameras[i % 7].id, 1000 + 700. * i);
    settings.model_version = 1;
    settings.seed = i;
    settings.profile = i == 7 ? profile : NULL;
    if (i == 8) {
      settings.keep_tones = settings.clipped = TRUE;
      settings.grain_size = 1.7;
      settings.chroma = settings.midtones = 0.6;
    }
    g_autoptr(Image) result = noisy(&settings, image);
    for (int c = 0; c < 3; c++)
      g_assert_cmpfloat_with_epsilon(result->pixels[c], pinned[i][c], 0.05 * CODE);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/noise/threads", any_thread_count_gives_the_same_bytes);
  g_test_add_func("/noise/regions", a_region_equals_that_crop_of_the_whole);
  g_test_add_func("/noise/zoom", a_zoomed_out_view_is_like_a_shrunk_export);
  g_test_add_func("/noise/odd-pixels", an_odd_pixel_harms_no_other);
  g_test_add_func("/noise/alpha", alpha_is_unchanged);
  g_test_add_func("/noise/range", values_outside_the_range_survive);
  g_test_add_func("/noise/cancel", a_render_can_be_cancelled);
  g_test_add_func("/noise/version-1", model_version_1_renders_as_it_always_did);
  return g_test_run();
}
