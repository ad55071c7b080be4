/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "library.h"

#include "common/film.h"

gboolean fg_library_run(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *sql = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  char *message = NULL;
  int status = sqlite3_exec(dt_database_get(darktable.db), sql, NULL, NULL, &message);
  if (status != SQLITE_OK)
    dt_print(DT_DEBUG_ALWAYS, "[flashgrain] %s in: %s", message, sql);
  sqlite3_free(message);
  sqlite3_free(sql);
  return status == SQLITE_OK;
}

sqlite3_stmt *fg_library_query(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *sql = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  sqlite3 *database = dt_database_get(darktable.db);
  sqlite3_stmt *query = NULL;
  if (sqlite3_prepare_v2(database, sql, -1, &query, NULL) != SQLITE_OK)
    dt_print(DT_DEBUG_ALWAYS, "[flashgrain] %s in: %s", sqlite3_errmsg(database), sql);
  sqlite3_free(sql);
  return query;
}

void fg_library_function(const char *name, int arguments,
                         void (*function)(sqlite3_context *, int, sqlite3_value **)) {
  sqlite3_create_function(dt_database_get(darktable.db), name, arguments, SQLITE_UTF8, NULL,
                          function, NULL, NULL);
}

char *fg_library_path(dt_imgid_t image) {
  char path[PATH_MAX] = "";
  dt_image_full_path(image, path, sizeof path, NULL);
  return g_strdup(path);
}

dt_imgid_t fg_library_image(const char *path) {
  dt_imgid_t image = dt_image_get_id_full_path(path);
  if (dt_is_valid_imgid(image) || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
      !dt_supported_image(path))
    return image;
  g_autofree char *folder = g_path_get_dirname(path);
  dt_film_t film;
  dt_film_init(&film);
  dt_filmid_t roll = dt_film_new(&film, folder);
  dt_pthread_mutex_destroy(&film.images_mutex);
  return dt_is_valid_filmid(roll) ? dt_image_import(roll, path, TRUE, darktable.gui != NULL)
                                  : NO_IMGID;
}
