/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "pairs.h"

#include "image/exif.h"

#include <math.h>
#include <string.h>

/* Seconds. Shots further apart are not of one scene. */
#define LONGEST_GAP 600.0
/* Gaps well below this count as equally close. */
#define USUAL_GAP 10.0

typedef struct {
  const char *path;
  char *name_key;
  double time;
  Flash flash;
} Shot;

static void clear_shot(gpointer shot) {
  g_free(((Shot *)shot)->name_key);
}

static int compare_shots(gconstpointer a, gconstpointer b) {
  const Shot *first = a, *second = b;
  if (first->time != second->time)
    return first->time < second->time ? -1 : 1;
  return strcmp(first->name_key, second->name_key);
}

static GArray *read_shots(char **paths, GPtrArray *unknown) {
  GArray *shots = g_array_new(FALSE, FALSE, sizeof(Shot));
  g_array_set_clear_func(shots, clear_shot);
  for (char **path = paths; *path; path++) {
    g_autoptr(Exif) exif = exif_read(*path);
    if (exif->flash == FLASH_UNKNOWN) {
      g_ptr_array_add(unknown, *path);
      continue;
    }
    g_autofree char *name = g_filename_display_name(*path);
    const Shot shot = {*path, g_utf8_collate_key_for_filename(name, -1), exif->time, exif->flash};
    g_array_append_val(shots, shot);
  }
  g_array_sort(shots, compare_shots);
  return shots;
}

static double closeness(const Shot *a, const Shot *b) {
  const double gap = fabs(a->time - b->time);
  return a->flash == b->flash || gap > LONGEST_GAP ? 0 : 1 / (USUAL_GAP + gap);
}

/* Pairs neighbours for the greatest total closeness, so that one stray shot shifts no other
 * pair, whichever of the two frames is taken first. */
static void add_pairs(Batch *batch, const Shot *shots, guint count) {
  g_autofree double *best_from = g_new0(double, count + 1);
  for (guint i = count - 1; i-- > 0;)
    best_from[i] = MAX(best_from[i + 1], closeness(&shots[i], &shots[i + 1]) + best_from[i + 2]);
  for (guint i = 0; i < count; i++) {
    const double gain = i + 1 < count ? closeness(&shots[i], &shots[i + 1]) : 0;
    if (gain > 0 && gain + best_from[i + 2] >= best_from[i + 1]) {
      const int flash_is_first = shots[i].flash == FLASH_FIRED;
      batch_add(batch, shots[i + flash_is_first].path, shots[i + !flash_is_first].path);
      i++;
    } else if (shots[i].flash == FLASH_OFF) {
      report(_("%s: No flash shot is next to it, so it is denoised alone"), shots[i].path);
      batch_add(batch, shots[i].path, NULL);
    } else {
      report(_("%s: No shot without flash is next to it, so it is skipped"), shots[i].path);
    }
  }
}

gboolean pair_by_exif(Batch *batch, char **paths, GError **error) {
  g_autoptr(GPtrArray) unknown = g_ptr_array_new();
  g_autoptr(GArray) shots = read_shots(paths, unknown);
  if (shots->len == 0)
    return fail(error, NULL, _("No input's Exif says whether the flash fired: use --pair-list"));
  for (guint i = 0; i < unknown->len; i++) {
    g_autoptr(GError) cause = NULL;
    if (check_readable(unknown->pdata[i], &cause))
      fail(&cause, unknown->pdata[i], _("It has no Exif that says whether the flash fired"));
    report("%s", cause->message);
    batch->failures++;
  }
  add_pairs(batch, (const Shot *)shots->data, shots->len);
  return batch->jobs->len > 0 || fail(error, NULL, _("Every input was shot with flash"));
}
