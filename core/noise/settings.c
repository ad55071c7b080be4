/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The noise controls, their defaults, and the seed of each image in a set. */

#include "noise/settings.h"

#include "common.h"

#define FIELD(name) G_STRUCT_OFFSET(FlashgrainNoiseSettings, name)

static const FlashgrainControl controls[] = {
    {"iso", N_("ISO"), N_("The sensitivity that the camera is set to"), 100, 12800, 800,
     FIELD(iso)},
    {"amount", N_("Amount"), N_("Strength of the noise; 1 is what the camera gives"), 0, 4, 1,
     FIELD(amount)},
    {"luma", N_("Luma"), N_("Strength of the noise in brightness"), 0, 2, 1, FIELD(luma)},
    {"chroma", N_("Chroma"), N_("Strength of the noise in colour"), 0, 2, 1, FIELD(chroma)},
    {"grain-size", N_("Grain size"), N_("Size of the grain; 1 is what the camera gives"), 0.5,
     FG_LARGEST_GRAIN, 1, FIELD(grain_size)},
    {"shadows", N_("Shadows"), N_("Strength of the noise in dark tones"), 0, 2, 1, FIELD(shadows)},
    {"midtones", N_("Midtones"), N_("Strength of the noise in middle tones"), 0, 2, 1,
     FIELD(midtones)},
    {"highlights", N_("Highlights"), N_("Strength of the noise in light tones"), 0, 2, 1,
     FIELD(highlights)},
};

const FlashgrainControl *flashgrain_noise_controls(gsize *count) {
  *count = G_N_ELEMENTS(controls);
  return controls;
}

FlashgrainNoiseSettings flashgrain_noise_defaults(void) {
  FlashgrainNoiseSettings settings = {.camera = "pixel",
                                      .model_version = FLASHGRAIN_NOISE_MODEL_VERSION};
  fg_controls_reset(controls, G_N_ELEMENTS(controls), &settings);
  return settings;
}

gboolean fg_noise_settings_check(const FlashgrainNoiseSettings *settings, GError **error) {
  if (settings->model_version != FLASHGRAIN_NOISE_MODEL_VERSION) {
    g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SETTING,
                _("This release of Flashgrain has no noise model of version %d"),
                settings->model_version);
    return FALSE;
  }
  return fg_controls_check(controls, G_N_ELEMENTS(controls), settings, error);
}

double fg_noise_clamp_iso(double iso) {
  return CLAMP(iso, controls[0].minimum, controls[0].maximum);
}

void fg_noise_balance(const FlashgrainNoiseSettings *settings, float balance[3][3]) {
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++)
      balance[row][column] = (settings->luma - settings->chroma) * fg_luma_weights[column] +
                             (row == column ? settings->chroma : 0);
}

guint32 flashgrain_image_seed(guint32 seed, const char *file_name) {
  g_autofree char *base = g_path_get_basename(file_name);
  /* macOS stores accents decomposed. A name that is not UTF-8 counts as its bytes. */
  g_autofree char *composed = g_utf8_normalize(base, -1, G_NORMALIZE_NFC);
  guint32 key = GUINT32_TO_LE(seed);
  g_autofree char *digest = g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)&key,
                                                      sizeof key, composed ? composed : base, -1);
  digest[8] = '\0';
  /* 31 bits, since some hosts keep a seed in an int. */
  return g_ascii_strtoull(digest, NULL, 16) >> 1;
}
