/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Cameras, their ISO range, and the choice among them from Exif. */

#include "noise/kernels.h"
#include "support.h"

static double strength(const FgFlow *flow, const char *camera, double iso, const float colour[3]) {
  int phone;
  FgLook look;
  FgMoments moments;
  g_assert_true(fg_camera_resolve(camera, &phone, &iso, NULL));
  fg_flow_look(flow, phone, iso, &look);
  fg_curve_kernels(fg_isa())->moments(flow, &look, (const float(*)[3])colour, 1, &moments);
  return hypotf(hypotf(moments.deviation[0], moments.deviation[1]), moments.deviation[2]);
}

static FgFlow *builtin_flow(void) {
  g_autoptr(FgWeights) weights = fg_weights_open(NULL, FG_FLOW_BUILTIN, NULL);
  return fg_flow_load(weights, NULL);
}

static void noise_rises_smoothly_with_iso(void) {
  static const float colours[][3] = {{0, 0, 0},          {0.05F, 0.05F, 0.05F}, {0.2F, 0.2F, 0.2F},
                                     {0.5F, 0.5F, 0.5F}, {0.9F, 0.9F, 0.9F},    {0.8F, 0.2F, 0.1F},
                                     {0.1F, 0.6F, 0.2F}, {0.3F, 0.5F, 0.9F}};
  g_autoptr(FgFlow) flow = builtin_flow();
  gsize count;
  const FlashgrainCamera *cameras = flashgrain_cameras(&count);
  for (gsize camera = 0; camera < count; camera++)
    for (gsize i = 0; i < G_N_ELEMENTS(colours); i++)
      for (int sixths = 0; sixths < 7 * 6; sixths++) {
        double iso = 100 * exp2(sixths / 6.);
        double rise = strength(flow, cameras[camera].id, iso * exp2(1 / 6.), colours[i]) /
                      strength(flow, cameras[camera].id, iso, colours[i]);
        if (rise <= 1 || rise > 1.15)
          g_test_fail_printf("%s, ISO %.0f, colour %zu: %g", cameras[camera].id, iso, i, rise);
      }
}

static void larger_sensors_are_cleaner(void) {
  const float grey[3] = {0.4F, 0.4F, 0.4F};
  g_autoptr(FgFlow) flow = builtin_flow();
  double full_frame = strength(flow, "generic-full-frame", 6400, grey);
  assert_near_ratio(strength(flow, "generic-aps-c", 6400, grey), 1.5 * full_frame, 0.1);
  assert_near_ratio(strength(flow, "pixel", 6400 / 14.74, grey), full_frame, 0.001);
}

static void exif_picks_a_camera(void) {
  static const char *const cases[][3] = {
      {"Apple", "iPhone 13 Pro", "iphone-7"},
      {"samsung", "SM-G925I", "galaxy-s6"},
      {"motorola", "Nexus 6", "nexus-6"},
      {"LG Electronics", "LG-H815", "lg-g4"},
      {"Google", "Pixel 8", "pixel"},
      {"Canon", "Canon EOS 5D Mark III", "generic-full-frame"},
      {"Canon", "Canon EOS R6m2", "generic-full-frame"},
      {"Canon", "Canon EOS R50", "generic-aps-c"},
      {"Canon", "Canon EOS DIGITAL REBEL XT", "generic-aps-c"},
      {"NIKON CORPORATION", "NIKON D800", "generic-full-frame"},
      {"NIKON CORPORATION", "NIKON D7500", "generic-aps-c"},
      {"NIKON CORPORATION", "NIKON Z fc", "generic-aps-c"},
      {"SONY", "ILCE-7M4", "generic-full-frame"},
      {"SONY", "ILCE-6400", "generic-aps-c"},
      {"FUJIFILM", "X-T5", "generic-aps-c"},
      {"Unheard of\xFF", "One", "as it was"},
      {NULL, NULL, "as it was"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    FlashgrainNoiseSettings settings = settings_at("as it was", 800);
    flashgrain_noise_settings_from_exif(&settings, cases[i][0], cases[i][1], 0);
    g_assert_cmpstr(settings.camera, ==, cases[i][2]);
    g_assert_cmpfloat(settings.iso, ==, 800);
  }
}

static void exif_iso_is_brought_into_range(void) {
  const double cases[][2] = {{25, 100}, {640, 640}, {102400, 12800}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
    flashgrain_noise_settings_from_exif(&settings, NULL, NULL, cases[i][0]);
    g_assert_cmpfloat(settings.iso, ==, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/cameras/iso", noise_rises_smoothly_with_iso);
  g_test_add_func("/cameras/generic", larger_sensors_are_cleaner);
  g_test_add_func("/cameras/exif", exif_picks_a_camera);
  g_test_add_func("/cameras/exif-iso", exif_iso_is_brought_into_range);
  return g_test_run();
}
