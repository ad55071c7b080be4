/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Each vector build of the kernels against the reference, on random sizes and settings. */

#include "noise/kernels.h"
#include "support.h"

static Image *render_with(FgIsa isa, const FlashgrainNoiseSettings *settings, const Image *image,
                          double scale) {
  g_setenv("FLASHGRAIN_ISA", fg_isa_name(isa), TRUE);
  g_assert_cmpint(fg_isa(), ==, isa);
  return render(settings, image, scale, image->rect, 1);
}

static FlashgrainNoiseSettings random_settings(GRand *random, int round) {
  gsize count;
  FlashgrainNoiseSettings settings = settings_at(flashgrain_cameras(&count)[round].id, 3200);
  const FlashgrainControl *controls = flashgrain_noise_controls(&count);
  for (gsize i = 0; round > 0 && i < count; i++)
    G_STRUCT_MEMBER(double, &settings, controls[i].offset) =
        g_rand_double_range(random, controls[i].minimum, controls[i].maximum);
  settings.seed = g_rand_int(random);
  settings.keep_tones = round & 1;
  settings.clipped = round > 1;
  return settings;
}

static void renders_agree(gconstpointer best) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int round = 0; round < 4; round++) {
    FlashgrainNoiseSettings settings = random_settings(random, round);
    FlashgrainRect rect = {g_rand_int_range(random, -99, 99), g_rand_int_range(random, -99, 99),
                           g_rand_int_range(random, 1, 300), g_rand_int_range(random, 1, 30)};
    double scale = round == 2 ? 0.4 : 1;
    g_autoptr(Image) image = image_random(rect, round);
    g_autoptr(Image) expected = render_with(FG_ISA_REFERENCE, &settings, image, scale);
    for (FgIsa isa = FG_ISA_PORTABLE; isa <= *(const FgIsa *)best; isa++) {
      g_autoptr(Image) result = render_with(isa, &settings, image, scale);
      for (int i = 0; i < rect.width * rect.height * 4; i++)
        g_assert_cmpfloat_with_epsilon(result->pixels[i], expected->pixels[i], 0.05 * CODE);
    }
  }
}

static void moments_agree(gconstpointer best) {
  enum { COUNT = 37 };
  g_autoptr(FgWeights) weights = fg_weights_open(NULL, FG_FLOW_BUILTIN, NULL);
  g_autoptr(FgFlow) flow = fg_flow_load(weights, NULL);
  g_autoptr(Image) random = image_random((FlashgrainRect){0, 0, COUNT, 1}, 2);
  const float(*colours)[3] = (const float(*)[3])random->pixels;
  FgLook look;
  fg_flow_look(flow, 3, 2500, &look);
  FgMoments expected[COUNT], result[COUNT];
  fg_curve_kernels(FG_ISA_REFERENCE)->moments(flow, &look, colours, COUNT, expected);
  for (FgIsa isa = FG_ISA_PORTABLE; isa <= *(const FgIsa *)best; isa++) {
    fg_curve_kernels(isa)->moments(flow, &look, colours, COUNT, result);
    for (gsize i = 0; i < sizeof result / (sizeof(float)); i++)
      g_assert_cmpfloat_with_epsilon(((float *)result)[i], ((float *)expected)[i], 1e-4);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  FgIsa best = fg_isa();
  g_test_add_data_func("/builds/render", &best, renders_agree);
  g_test_add_data_func("/builds/moments", &best, moments_agree);
  return g_test_run();
}
