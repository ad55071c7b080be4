/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Profiles as people and their editors save them. */

#include "noise/profile.h"
#include "support.h"

static char *rewritten(const char *text) {
  FgLook look;
  GError *error = NULL;
  fg_profile_read(text, &look, &error);
  g_assert_no_error(error);
  return fg_profile_write(&look);
}

static char *edited(const char *text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  char *result = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
  g_assert_cmpstr(result, !=, text);
  return result;
}

static void a_resaved_profile_reads_the_same(void) {
  static const char *const edits[][2] = {
      {"\\n", "\r\n"},
      {"\\n", "\r"},
      {"^\\[", "\xEF\xBB\xBF["},
      {"\\n$", ""},
      {"(chroma|straightness)=.*\\n", ""},
      {"\\n", " \t\r\n\r\n"},
      {"([=;])", " \\1 "},
      {"^\\[", "# Caf\xE9 at night\n["},
      {"\\nshot=", "\nnote=from a later release\nshot="},
  };
  g_autofree char *original = read_fixture("version-1.profile");
  for (gsize i = 0; i < G_N_ELEMENTS(edits); i++) {
    g_autofree char *text = edited(original, edits[i][0], edits[i][1]);
    g_autofree char *result = rewritten(text);
    g_assert_cmpstr(result, ==, original);
  }
}

static void assert_refused(const char *text, const char *cause) {
  FgLook look;
  g_autoptr(GError) error = NULL;
  g_assert_false(fg_profile_read(text, &look, &error));
  g_assert_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_PROFILE);
  g_assert_nonnull(strstr(error->message, cause));
}

static void damage_is_named(void) {
  static const char *const edits[][3] = {
      {"version=1", "version=2", "version 2"},     {"camera=.*", "camera=brownie", "\"camera\""},
      {"shot=.*", "shot=nan", "\"shot\""},         {"read=.*", "read=1e9", "\"read\""},
      {"green=[^;]*;", "green=", "\"green\""},     {"\\.", ",", "\"red\""},
      {"radius=.*", "radius=8", "\"radius\""},     {"tap-1-0=.*\\n", "", "\"tap-1-0\""},
      {"Flashgrain", "Other", "not a Flashgrain"},
  };
  g_autofree char *original = read_fixture("version-1.profile");
  for (gsize i = 0; i < G_N_ELEMENTS(edits); i++) {
    g_autofree char *text = edited(original, edits[i][0], edits[i][1]);
    assert_refused(text, edits[i][2]);
  }
}

static void a_profile_cut_off_anywhere_is_refused(void) {
  g_autofree char *text = read_fixture("version-1.profile");
  for (gssize length = strlen(text) - 2; length > 0; length--) {
    text[length] = '\0';
    assert_refused(text, "profile");
  }
}

static void the_longest_profile_fits_its_buffer(void) {
  FgLook look = {.phone = 2, .log_shot = -30, .log_read = -30, .filter.radius = FG_FILTER_REACH};
  for (gsize i = 0; i < sizeof look.filter.taps / sizeof(float); i++)
    ((float *)look.filter.taps)[i] = -FG_PROFILE_TAP;
  for (int i = 0; i < 3 * FG_LOOK_TONES; i++)
    look.log_gains[i % 3][i / 3] = -FG_PROFILE_LOG_GAIN;
  g_autofree char *text = fg_profile_write(&look);
  g_autofree char *windows = edited(text, "\\n", "\r\n");
  g_assert_cmpuint(strlen(windows), <, FLASHGRAIN_PROFILE_SIZE);
}

static void an_extreme_profile_renders_finite_noise(void) {
  g_autofree char *profile = read_fixture("corpus/extreme");
  g_autoptr(Image) image = image_random((FlashgrainRect){0, 0, 20, 20}, 1);
  for (int i = 0; i < 4; i++) {
    FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
    settings.profile = profile;
    settings.keep_tones = settings.clipped = i % 2;
    settings.grain_size = 1 + i;
    g_autoptr(Image) result = render(&settings, image, i < 2 ? 1 : 0.3, image->rect, 1);
    g_assert_true(isfinite(mean(result, LUMA)));
  }
}

static double skewness(const char *profile) {
  FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
  settings.profile = profile;
  g_autoptr(Image) noise = noise_on(&settings, 128, 0.3F);
  double sum = 0, centre = mean(noise, 2);
  for (int i = 2; i < 128 * 128 * 4; i += 4)
    sum += pow(noise->pixels[i] - centre, 3);
  return sum / (128 * 128) / pow(deviation(noise, 2), 3);
}

static void straightness_takes_away_the_dark_specks(void) {
  g_autofree char *raw = read_fixture("version-1.profile");
  g_autofree char *straight = edited(raw, "straightness=0", "straightness=1");
  g_assert_cmpfloat(skewness(raw), <, -0.3);
  g_assert_cmpfloat(fabs(skewness(straight)), <, 0.1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/profile/resaved", a_resaved_profile_reads_the_same);
  g_test_add_func("/profile/damage", damage_is_named);
  g_test_add_func("/profile/cut-off", a_profile_cut_off_anywhere_is_refused);
  g_test_add_func("/profile/size", the_longest_profile_fits_its_buffer);
  g_test_add_func("/profile/extreme", an_extreme_profile_renders_finite_noise);
  g_test_add_func("/profile/straightness", straightness_takes_away_the_dark_specks);
  return g_test_run();
}
