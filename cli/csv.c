/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "csv.h"

#include "files.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define HEADING "output,input,camera,iso,seed\n"

static char *field_for(const char *path) {
  g_autofree char *name = g_path_get_basename(path);
  GString *field = g_string_new(name);
  g_string_replace(field, "\"", "\"\"", 0);
  /* The same file, but no formula to a spreadsheet. */
  if (strchr("=+-@\t\r", name[0]))
    g_string_prepend(field, "./");
  if (strpbrk(name, ",;\"\r\n"))
    g_string_append_c(g_string_prepend_c(field, '"'), '"');
  return g_string_free(field, FALSE);
}

char *csv_row(const char *output, const char *input, const FlashgrainNoiseSettings *settings) {
  g_autofree char *to = field_for(output), *from = field_for(input);
  return settings->profile ? g_strdup_printf("%s,%s,,,%u\n", to, from, settings->seed)
                           : g_strdup_printf("%s,%s,%s,%.10g,%u\n", to, from, settings->camera,
                                             settings->iso, settings->seed);
}

/* Tries again if another run replaced the file while this one waited for the lock. */
static int open_locked(const char *path) {
  for (;;) {
    const int file = g_open(path, O_RDWR | O_CREAT | O_APPEND, 0666);
    GStatBuf held, named;
    if (file < 0 || flock(file, LOCK_EX) != 0 || fstat(file, &held) != 0 ||
        g_stat(path, &named) != 0 || held.st_ino == named.st_ino)
      return file;
    close(file);
  }
}

static gboolean append(int file, const char *path, const char *rows, GError **error) {
  char start[sizeof HEADING] = "";
  const gssize length = read(file, start, strlen(HEADING));
  if (length != 0 && !g_str_equal(start, HEADING))
    return fail(error, path, _("This is not a list as Flashgrain writes it: move it away"));
  const off_t size = lseek(file, 0, SEEK_END);
  g_autofree char *text = g_strconcat(length ? "" : HEADING, rows, NULL);
  if (write_all(file, text, strlen(text)))
    return TRUE;
  fail_to_write(error, path);
  if (ftruncate(file, size) != 0)
    report(_("%s: Its last row may be cut off"), path);
  return FALSE;
}

static int compare_text(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data) {
  return strcmp(a, b);
}

static gboolean rewrite(int file, const char *path, const char *defaults, GError **error) {
  g_autofree char *stored = NULL;
  if (!append(file, path, "", error) || !g_file_get_contents(path, &stored, NULL, error))
    return FALSE;
  g_autofree char *rows = g_strconcat(defaults, stored + strlen(HEADING), NULL);
  g_autoptr(GRegex) row =
      g_regex_new("((?:\"[^\"]*\")+|[^\",\n]*),(?:\"[^\"]*\"|[^\"\n]++)*\n", G_REGEX_RAW, 0, NULL);
  g_autoptr(GTree) by_output = g_tree_new_full(compare_text, NULL, g_free, g_free);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(row, rows, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL))
    g_tree_insert(by_output, g_match_info_fetch(match, 1), g_match_info_fetch(match, 0));

  g_autoptr(GString) text = g_string_new(HEADING);
  for (GTreeNode *node = g_tree_node_first(by_output); node; node = g_tree_node_next(node))
    g_string_append(text, g_tree_node_value(node));
  return write_text(path, text->str, error);
}

static gboolean while_locked(gboolean (*change)(int, const char *, const char *, GError **),
                             const char *path, const char *rows, GError **error) {
  const int file = open_locked(path);
  if (file < 0)
    return fail_to_write(error, path);
  const gboolean changed = change(file, path, rows, error);
  close(file);
  return changed;
}

gboolean csv_append(const char *path, const char *rows, GError **error) {
  return while_locked(append, path, rows, error);
}

gboolean csv_tidy(const char *path, const char *defaults, GError **error) {
  return while_locked(rewrite, path, defaults, error);
}
