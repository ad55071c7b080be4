/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Reads a list of pairs as editors and spreadsheets save it. */

#include "files.h"
#include "pairs.h"

#include <string.h>

typedef struct {
  const char *folder;
  GRegex *field;
  guint photo_column, flash_column;
  gboolean has_heading; /* which says that other columns are not meant as files */
} List;

/* Spreadsheets separate with tabs, semicolons or commas, and quote only the one they use. */
static GRegex *field_pattern(const char *text) {
  g_autoptr(GString) pattern =
      g_string_new("(?<![^,]) *(?|\"((?:[^\"]|\"\")*)\"|([^,]*?)) *(?:,|$)");
  if (strchr(text, '\t'))
    g_string_replace(pattern, ",", "\t", 0);
  else if (g_regex_match_simple("\\.\\w+\"? *;", text, 0, 0))
    g_string_replace(pattern, ",", ";", 0);
  return g_regex_new(pattern->str, 0, 0, NULL);
}

static GPtrArray *fields_of(const List *list, const char *line) {
  GPtrArray *fields = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(list->field, line, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *quoted = g_match_info_fetch(match, 1);
    GString *field = g_string_new(quoted);
    g_string_replace(field, "\"\"", "\"", 0);
    g_ptr_array_add(fields, g_string_free(field, FALSE));
  }
  return fields;
}

static const char *cell(const GPtrArray *fields, guint column) {
  return column < fields->len ? fields->pdata[column] : "";
}

static gboolean matches(gconstpointer name, gconstpointer pattern) {
  return g_regex_match_simple(pattern, name, G_REGEX_CASELESS, 0);
}

static void read_heading(List *list, GPtrArray *names) {
  guint flash = 0, photo = 0;
  if (!g_ptr_array_find_with_equal_func(names, "^flash", matches, &flash))
    return;
  if (!g_ptr_array_find_with_equal_func(names, "^(photo|no.?flash|ambient)", matches, &photo))
    photo = flash == 0;
  *list = (List){list->folder, list->field, photo, flash, TRUE};
}

static char *path_of(const List *list, const char *name) {
  return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(list->folder, name, NULL);
}

static gboolean add_line(Batch *batch, List *list, const char *line) {
  if (line[0] == '#')
    return TRUE;
  g_autoptr(GPtrArray) fields = fields_of(list, line);
  if (batch->jobs->len == 0 && !strchr(line, '.')) {
    read_heading(list, fields);
    return TRUE;
  }
  const char *photo = cell(fields, list->photo_column), *flash = cell(fields, list->flash_column);
  if (!*photo)
    return !*flash;
  if (fields->len <= list->flash_column || (!list->has_heading && *cell(fields, 2)))
    return FALSE;
  g_autofree char *photo_path = path_of(list, photo), *flash_path = path_of(list, flash);
  batch_add(batch, photo_path, *flash ? flash_path : NULL);
  return TRUE;
}

gboolean pair_by_list(Batch *batch, const char *path, char **inputs, GError **error) {
  if (inputs && (inputs[1] || !g_file_test(inputs[0], G_FILE_TEST_IS_DIR)))
    return fail(error, NULL, _("With --pair-list, name no input but the folder of the images"));
  g_autofree char *text = read_text(path, error);
  if (!text)
    return FALSE;
  g_autofree char *folder = inputs ? g_strdup(inputs[0]) : g_path_get_dirname(path);
  g_autoptr(GRegex) field = field_pattern(text);
  List list = {folder, field, .photo_column = 0, .flash_column = 1};
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (int i = 0; lines[i]; i++)
    if (!add_line(batch, &list, lines[i]))
      return fail(error, path, _("Line %d must hold a photo and its flash frame: a.jpg,b.jpg"),
                  i + 1);
  return batch->jobs->len > 0 || fail(error, path, _("It lists no pair"));
}
