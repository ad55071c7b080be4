/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/profile.h"

#include "common.h"

#include <string.h>

#define GROUP "Flashgrain noise profile"
#define VERSION 1
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define LEAST_FILTER_VARIANCE 1e-4F

static const char *const gain_keys[3] = {"red", "green", "blue"};

static char *tap_key(int y, int x) {
  return g_strdup_printf("tap-%d-%d", y, x);
}

static gboolean reject(const char *key, GError **error) {
  g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_PROFILE,
              _("The noise profile is damaged: \"%s\" is missing or wrong"), key);
  return FALSE;
}

static gboolean read_numbers(GKeyFile *file, const char *key, float *numbers, gsize count,
                             double least, double most, GError **error) {
  g_autofree char *value = g_key_file_get_value(file, GROUP, key, NULL);
  g_auto(GStrv) items = g_strsplit(value ? value : "", ";", 0);
  if (g_strv_length(items) != count)
    return reject(key, error);
  for (gsize i = 0; i < count; i++) {
    char *end;
    double number = g_ascii_strtod(g_strstrip(items[i]), &end);
    if (end == items[i] || *end || !(number >= least && number <= most))
      return reject(key, error);
    numbers[i] = number;
  }
  return TRUE;
}

static gboolean read_optional_share(GKeyFile *file, const char *key, float *share, GError **error) {
  return !g_key_file_has_key(file, GROUP, key, NULL) ||
         read_numbers(file, key, share, 1, 0, 1, error);
}

static gboolean read_whole(GKeyFile *file, const char *key, int *whole, int most, GError **error) {
  float number = 0;
  if (!read_numbers(file, key, &number, 1, 0, most, error))
    return FALSE;
  *whole = (int)number;
  return *whole == number || reject(key, error);
}

static gboolean read_version(GKeyFile *file, GError **error) {
  int version;
  if (!read_whole(file, "version", &version, G_MAXINT16, error))
    return FALSE;
  if (version != VERSION)
    g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_PROFILE,
                _("The noise profile has version %d, and this release reads version %d"), version,
                VERSION);
  return version == VERSION;
}

static gboolean read_phone(GKeyFile *file, int *phone, GError **error) {
  g_autofree char *id = g_key_file_get_value(file, GROUP, "camera", NULL);
  double iso = 1;
  return (id && fg_camera_resolve(g_strstrip(id), phone, &iso, NULL)) || reject("camera", error);
}

static gboolean read_filter(GKeyFile *file, FgFilter *filter, GError **error) {
  for (int y = 0; y <= filter->radius; y++)
    for (int x = 0; x <= y; x++) {
      g_autofree char *key = tap_key(y, x);
      float entries[FG_PAIRS] = {0};
      if (!read_numbers(file, key, entries, FG_PAIRS, -FG_PROFILE_TAP, FG_PROFILE_TAP, error))
        return FALSE;
      for (int i = 0; i < FG_PAIRS; i++) {
        int row = fg_pair_first[i], column = fg_pair_second[i];
        filter->taps[y][x][row][column] = filter->taps[y][x][column][row] = entries[i];
        filter->taps[x][y][row][column] = filter->taps[x][y][column][row] = entries[i];
      }
    }
  float covariance[3][3];
  fg_filter_covariance(filter, covariance);
  for (int c = 0; c < 3; c++)
    if (covariance[c][c] < LEAST_FILTER_VARIANCE)
      return reject("tap-0-0", error);
  return TRUE;
}

static gboolean read_levels(GKeyFile *file, FgLook *look, GError **error) {
  for (int c = 0; c < 3; c++)
    if (!read_numbers(file, gain_keys[c], look->log_gains[c], FG_LOOK_TONES, -FG_PROFILE_LOG_GAIN,
                      FG_PROFILE_LOG_GAIN, error))
      return FALSE;
  double least = FG_PROFILE_LEAST_LOG_VARIANCE, most = FG_PROFILE_MOST_LOG_VARIANCE;
  return read_numbers(file, "shot", &look->log_shot, 1, least, most, error) &&
         read_numbers(file, "read", &look->log_read, 1, least, most, error) &&
         read_numbers(file, "saturation", &look->saturation, 1, 0, 1, error) &&
         read_optional_share(file, "chroma", &look->chroma, error) &&
         read_optional_share(file, "straightness", &look->straightness, error);
}

gboolean fg_profile_read(const char *text, FgLook *look, GError **error) {
  if (g_str_has_prefix(text, BYTE_ORDER_MARK))
    text += strlen(BYTE_ORDER_MARK);
  g_autofree char *lines = g_strdelimit(g_strdup(text), "\r", '\n');
  g_autoptr(GKeyFile) file = g_key_file_new();
  if (!g_key_file_load_from_data(file, lines, -1, G_KEY_FILE_NONE, NULL) ||
      !g_key_file_has_group(file, GROUP)) {
    g_set_error_literal(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_PROFILE,
                        _("This is not a Flashgrain noise profile in UTF-8"));
    return FALSE;
  }
  *look = (FgLook){.chroma = 1};
  return read_version(file, error) && read_phone(file, &look->phone, error) &&
         read_whole(file, "radius", &look->filter.radius, FG_FILTER_REACH, error) &&
         read_levels(file, look, error) && read_filter(file, &look->filter, error);
}

static void write_numbers(GString *text, const char *key, const float *numbers, int count) {
  g_string_append(text, key);
  for (int i = 0; i < count; i++) {
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(text, "%c%s", i ? ';' : '=',
                           g_ascii_formatd(number, sizeof number, "%.4f", numbers[i]));
  }
  g_string_append_c(text, '\n');
}

char *fg_profile_write(const FgLook *look) {
  gsize count;
  GString *text = g_string_new(NULL);
  g_string_printf(text, "[" GROUP "]\nversion=%d\ncamera=%s\n", VERSION,
                  flashgrain_cameras(&count)[look->phone].id);
  write_numbers(text, "shot", &look->log_shot, 1);
  write_numbers(text, "read", &look->log_read, 1);
  write_numbers(text, "saturation", &look->saturation, 1);
  write_numbers(text, "chroma", &look->chroma, 1);
  write_numbers(text, "straightness", &look->straightness, 1);
  for (int c = 0; c < 3; c++)
    write_numbers(text, gain_keys[c], look->log_gains[c], FG_LOOK_TONES);
  for (int y = 0; y <= look->filter.radius; y++)
    for (int x = 0; x <= y; x++) {
      g_autofree char *key = tap_key(y, x);
      float entries[FG_PAIRS];
      for (int i = 0; i < FG_PAIRS; i++)
        entries[i] = look->filter.taps[y][x][fg_pair_first[i]][fg_pair_second[i]];
      write_numbers(text, key, entries, FG_PAIRS);
    }
  /* Last, so that a file cut off anywhere is noticed. */
  g_string_append_printf(text, "radius=%d\n", look->filter.radius);
  return g_string_free(text, FALSE);
}
