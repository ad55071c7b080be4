/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "paths.h"

#include "image/formats.h"

#include <glib/gstdio.h>
#include <stdint.h>
#include <string.h>

static int compare_names(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static gboolean add_folder(GPtrArray *paths, const char *folder, GError **error) {
  g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
  if (!listing)
    return FALSE;
  GPtrArray *images = g_ptr_array_new();
  for (const char *name; (name = g_dir_read_name(listing));)
    if (name[0] != '.' && format_of(name))
      g_ptr_array_add(images, g_build_filename(folder, name, NULL));
  g_ptr_array_sort(images, compare_names);
  const gboolean has_images = images->len > 0;
  g_ptr_array_extend_and_steal(paths, images);
  return has_images ||
         fail(error, folder, _("This folder holds no JPEG, PNG, TIFF, WebP, HEIC or AVIF file"));
}

GStrv expand_folders(char **names, GError **error) {
  if (!names) {
    fail(error, NULL, _("Name at least one image or folder to read"));
    return NULL;
  }
  g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  for (char **name = names; *name; name++)
    if (!g_file_test(*name, G_FILE_TEST_IS_DIR))
      g_ptr_array_add(paths, g_strdup(*name));
    else if (!add_folder(paths, *name, error))
      return NULL;
  return (GStrv)g_ptr_array_free(g_steal_pointer(&paths), FALSE);
}

/* The file's device and inode, or the full name of one that is yet to be made. */
static char *key_of_path(const char *path) {
  GStatBuf status;
  if (g_stat(path, &status) == 0 && status.st_ino)
    return g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
  return g_canonicalize_filename(path, NULL);
}

GHashTable *file_set_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

enum { READ = 1, WRITTEN };

void file_set_add_input(GHashTable *set, const char *path) {
  if (path)
    g_hash_table_insert(set, key_of_path(path), GINT_TO_POINTER(READ));
}

gboolean file_set_add_output(GHashTable *set, const char *path, GError **error) {
  if (!path)
    return TRUE;
  char *key = key_of_path(path);
  const int use = GPOINTER_TO_INT(g_hash_table_lookup(set, key));
  g_hash_table_insert(set, key, GINT_TO_POINTER(WRITTEN));
  if (use == READ)
    return fail(error, path, _("This output is also an input: write to another place"));
  return !use || fail(error, path, _("Two results would get this one name"));
}
