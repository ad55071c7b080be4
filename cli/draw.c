/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "draw.h"

#include "options.h"

#include <math.h>

static guint64 cameras_named(const char *id) {
  gsize count = 0;
  const FlashgrainCamera *cameras = flashgrain_cameras(&count);
  guint64 found = 0;
  for (gsize i = 0; i < count; i++)
    if (g_ascii_strcasecmp(id, "any") == 0 || g_ascii_strcasecmp(id, cameras[i].id) == 0)
      found |= G_GUINT64_CONSTANT(1) << i;
  return found;
}

static gboolean parse_cameras(Choices *choices, const char *text, GError **error) {
  g_auto(GStrv) ids = g_strsplit(*text ? text : " ", ",", -1);
  for (char **id = ids; *id; id++) {
    const guint64 found = cameras_named(g_strstrip(*id));
    if (!found)
      return fail(error, NULL, _("There is no camera \"%s\": flashgrain cameras lists them"), *id);
    choices->cameras |= found;
  }
  return TRUE;
}

static gboolean parse_iso(Choices *choices, const char *text, GError **error) {
  gsize count = 0;
  const FlashgrainControl *iso = flashgrain_noise_controls(&count);
  while (iso->offset != offsetof(FlashgrainNoiseSettings, iso))
    iso++;
  g_auto(GStrv) ends = g_strsplit(text, "-", 2);
  const gboolean is_range = g_strv_length(ends) == 2 && *ends[0] && *ends[1];
  double first = 0, last = 0;
  if (!parse_number(is_range ? ends[0] : text, "iso", iso->minimum, iso->maximum, &first, error) ||
      !parse_number(is_range ? ends[1] : text, "iso", iso->minimum, iso->maximum, &last, error))
    return FALSE;
  choices->lowest_iso = MIN(first, last);
  choices->highest_iso = MAX(first, last);
  return TRUE;
}

gboolean choices_parse(Choices *choices, const char *cameras, const char *iso, GError **error) {
  *choices = (Choices){0};
  return (!cameras || parse_cameras(choices, cameras, error)) &&
         (!iso || parse_iso(choices, iso, error));
}

gboolean choices_vary(const Choices *choices) {
  return __builtin_popcountll(choices->cameras) > 1 || choices->lowest_iso < choices->highest_iso;
}

void choices_draw(const Choices *choices, FlashgrainNoiseSettings *settings) {
  g_autoptr(GRand) random = g_rand_new_with_seed(settings->seed);
  const double part = g_rand_double(random), lowest = choices->lowest_iso;
  if (lowest < choices->highest_iso)
    settings->iso = round(lowest * pow(choices->highest_iso / lowest, part));
  else if (lowest > 0)
    settings->iso = lowest;

  guint64 rest = choices->cameras;
  if (!rest)
    return;
  for (int skip = g_rand_int_range(random, 0, __builtin_popcountll(rest)); skip > 0; skip--)
    rest &= rest - 1;
  gsize count = 0;
  settings->camera = flashgrain_cameras(&count)[__builtin_ctzll(rest)].id;
}
