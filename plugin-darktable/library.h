/* SPDX-License-Identifier: GPL-3.0-or-later */

/* darktable's library database. */

#ifndef FG_LIBRARY_H
#define FG_LIBRARY_H

#include "host.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Runs statements, formatted as by sqlite3_mprintf(). Logs a failure. */
gboolean fg_library_run(const char *format, ...);
sqlite3_stmt *fg_library_query(const char *format, ...);

/* Adds an SQL function to darktable's connection. */
void fg_library_function(const char *name, int arguments,
                         void (*function)(sqlite3_context *, int, sqlite3_value **));

/* The image's original file. Free it with g_free(). */
char *fg_library_path(dt_imgid_t image);

/* Imports the file unless the library has it. NO_IMGID if darktable cannot. */
dt_imgid_t fg_library_image(const char *path);

#endif
