/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Which files a run reads, and that it writes over none of them. */

#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include "report.h"

/* The names, with each folder replaced by the images in it. Fails if that leaves none. */
GStrv expand_folders(char **names, GError **error);

/* Holds each file under one key, whatever name or link leads to it. Add the inputs first. */
GHashTable *file_set_new(void);
void file_set_add_input(GHashTable *set, const char *path);
gboolean file_set_add_output(GHashTable *set, const char *path, GError **error);

#endif
