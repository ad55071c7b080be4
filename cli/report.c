/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "report.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, LABEL_WIDTH = 36 };

static gboolean bar_is_shown;

static char *printable(const char *text) {
  char *line = g_utf8_make_valid(text, -1);
  for (char *c = line; *c; c++)
    if (g_ascii_iscntrl(*c))
      *c = '?';
  return line;
}

void report(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *line = printable(text);
  report_progress_end();
  fprintf(stderr, "flashgrain: %s\n", line);
}

void report_progress(const char *label, double fraction) {
  if (!isatty(STDERR_FILENO))
    return;
  g_autofree char *name = printable(label);
  g_autofree char *done = g_strnfill((gsize)(fraction * BAR_WIDTH), '#');
  if (g_utf8_strlen(name, -1) > LABEL_WIDTH)
    *g_utf8_offset_to_pointer(name, LABEL_WIDTH) = '\0';
  fprintf(stderr, "\r[%-*s] %3.0f%% %s\033[K", BAR_WIDTH, done, 100 * fraction, name);
  bar_is_shown = TRUE;
}

void report_progress_end(void) {
  if (bar_is_shown)
    fputs("\r\033[K", stderr);
  bar_is_shown = FALSE;
}

gboolean fail(GError **error, const char *path, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error,
                    g_error_new_valist(G_FILE_ERROR, G_FILE_ERROR_FAILED, format, arguments));
  va_end(arguments);
  if (path)
    g_prefix_error(error, "%s: ", path);
  return FALSE;
}
