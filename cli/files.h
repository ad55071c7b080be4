/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Reading text, and writing files that appear whole or not at all. */

#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "report.h"

typedef struct {
  int descriptor;
  char *draft;  /* where another library can open the unfinished file */
  char *name;   /* as the user gave it */
  char *target; /* with links followed */
  gboolean draft_has_name;
  gboolean replaces;
  gsize unsent; /* bytes written since the disk was last set to work */
} NewFile;

NewFile *new_file_open(const char *path, GError **error);
gboolean new_file_write(NewFile *file, const void *data, gsize size, GError **error);
/* Puts the file in its place. Freed without this, it leaves no trace. */
gboolean new_file_commit(NewFile *file, GError **error);
void new_file_free(NewFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NewFile, new_file_free)

/* Leaves the cause of a failure in errno. */
gboolean write_all(int descriptor, const void *data, gsize size);

/* Sets the error from errno, and returns FALSE. */
gboolean fail_to_write(GError **error, const char *path);

/* Fails unless path is a file that can be read. */
gboolean check_readable(const char *path, GError **error);

/* UTF-8 with Unix line ends and no byte order mark, from UTF-8 or marked UTF-16. */
char *read_text(const char *path, GError **error);
gboolean write_text(const char *path, const char *text, GError **error);

#endif
