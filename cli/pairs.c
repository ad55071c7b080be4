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

static char *field_of(const GMatchInfo *match, int group) {
  g_autofree char *text = g_match_info_fetch(match, group);
  GString *field = g_string_new(text);
  if (field->str[0] == '"') {
    g_string_erase(g_string_truncate(field, field->len - 1), 0, 1);
    g_string_replace(field, "\"\"", "\"", 0);
  }
  return g_string_free(field, FALSE);
}

static char *in_folder(const char *folder, const char *name) {
  return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

#define FIELD " *(\"(?:[^\"]|\"\")*\"|[^\",][^,]*?|) *"

/* Spreadsheets separate with tabs, semicolons or commas, and quote only the one they use. */
static GRegex *pattern_for(const char *text) {
  g_autoptr(GString) pattern = g_string_new("^(?:" FIELD "," FIELD ")?[, ]*$");
  if (strchr(text, '\t'))
    g_string_replace(pattern, ",", "\t", 0);
  else if (g_regex_match_simple("\\.\\w+\"? *;", text, 0, 0))
    g_string_replace(pattern, ",", ";", 0);
  return g_regex_new(pattern->str, 0, 0, NULL);
}

static gboolean add_line(Batch *batch, const GRegex *pattern, const char *line,
                         const char *folder) {
  g_autoptr(GMatchInfo) match = NULL;
  if (line[0] == '#')
    return TRUE;
  /* A heading, which must not announce the columns the other way round. */
  if (batch->jobs->len == 0 && !strchr(line, '.'))
    return !g_regex_match_simple("^\\W*flash\\W*[,;\t]\\W*\\w", line, G_REGEX_CASELESS, 0);
  if (!g_regex_match(pattern, line, 0, &match))
    return FALSE;
  g_autofree char *photo = field_of(match, 1), *flash = field_of(match, 2);
  if (!*photo)
    return !*flash;
  g_autofree char *photo_path = in_folder(folder, photo), *flash_path = in_folder(folder, flash);
  batch_add(batch, photo_path, *flash ? flash_path : NULL);
  return TRUE;
}

gboolean pair_by_list(Batch *batch, const char *list, char **inputs, GError **error) {
  if (inputs && (inputs[1] || !g_file_test(inputs[0], G_FILE_TEST_IS_DIR)))
    return fail(error, NULL, _("With --pair-list, name no input but the folder of the images"));
  g_autofree char *text = read_text(list, error);
  if (!text)
    return FALSE;
  g_autofree char *folder = inputs ? g_strdup(inputs[0]) : g_path_get_dirname(list);
  g_autoptr(GRegex) pattern = pattern_for(text);
  g_auto(GStrv) lines = g_regex_split_simple("\r\n?|\n", text, 0, 0);
  for (int i = 0; lines[i]; i++)
    if (!add_line(batch, pattern, lines[i], folder))
      return fail(error, list, _("Line %d must hold a photo and its flash frame: a.jpg,b.jpg"),
                  i + 1);
  return batch->jobs->len > 0 || fail(error, list, _("It lists no pair"));
}
