/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Everything the command says on standard error. */

#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <flashgrain.h>
#include <glib/gi18n.h>

enum { EXIT_USAGE = 2 };

/* Prints one line, whatever bytes a file name in it holds. */
void report(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Draws a bar if standard error is a terminal. */
void report_progress(const char *label, double fraction);
void report_progress_end(void);

/* Sets the error, as "path: message" unless path is NULL, and returns FALSE. */
gboolean fail(GError **error, const char *path, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
