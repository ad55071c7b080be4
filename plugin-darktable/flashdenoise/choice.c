/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "choice.h"

#include "common/exif.h"
#include "library.h"

#include <libexif/exif-data.h>

#define NEIGHBOURS 6
#define MAX_SECONDS_APART 120

/* The original, or darktable's local copy while the original is offline. */
static char *readable_path(dt_imgid_t image) {
  char path[PATH_MAX] = "";
  gboolean allow_local_copy = TRUE;
  dt_image_full_path(image, path, sizeof path, &allow_local_copy);
  return g_strdup(path);
}

/* Survives renaming. */
static char *content_digest(const dt_image_t *photo) {
  g_autofree char *path = readable_path(photo->id);
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
  return bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes) : g_strdup("");
}

/* Survives other programs writing tags into the file. */
static char *capture_digest(const dt_image_t *photo) {
  if (!photo->exif_datetime_taken || !photo->exif_model[0])
    return g_strdup("");
  g_autofree char *capture =
      g_strdup_printf("%s %" G_GINT64_FORMAT, photo->filename, photo->exif_datetime_taken);
  return g_compute_checksum_for_string(G_CHECKSUM_MD5, capture, -1);
}

static gboolean has_digest(const dt_image_t *photo, char *(*digest_of)(const dt_image_t *),
                           const char *stored) {
  g_autofree char *digest = digest_of(photo);
  return *digest && strcmp(digest, stored) == 0;
}

static char *folder_of(dt_imgid_t image) {
  g_autofree char *path = fg_library_path(image);
  return g_path_get_dirname(path);
}

void fg_choice_set(FgDenoiseParams *params, const dt_image_t *photo, dt_imgid_t flash) {
  memset(params->photo_content, 0, sizeof params->photo_content);
  memset(params->photo_capture, 0, sizeof params->photo_capture);
  memset(params->flash_file, 0, sizeof params->flash_file);
  if (!dt_is_valid_imgid(flash))
    return;
  g_autofree char *content = content_digest(photo), *capture = capture_digest(photo);
  g_autofree char *photo_folder = folder_of(photo->id), *flash_folder = folder_of(flash);
  g_autofree char *path = fg_library_path(flash), *name = g_path_get_basename(path);
  g_strlcpy(params->photo_content, content, sizeof params->photo_content);
  g_strlcpy(params->photo_capture, capture, sizeof params->photo_capture);
  g_strlcpy(params->flash_file, g_str_equal(photo_folder, flash_folder) ? name : path,
            sizeof params->flash_file);
}

char *fg_choice_path(const FgDenoiseParams *params, const dt_image_t *photo) {
  if (!params->flash_file[0])
    return NULL;
  g_autofree char *file = g_strndup(params->flash_file, sizeof params->flash_file);
  g_autofree char *folder = folder_of(photo->id);
  return g_canonicalize_filename(file, folder);
}

const char *fg_choice_problem(const FgDenoiseParams *params, const dt_image_t *photo) {
  g_autofree char *path = fg_choice_path(params, photo);
  if (!path)
    return NULL;
  if (!has_digest(photo, capture_digest, params->photo_capture) &&
      !has_digest(photo, content_digest, params->photo_content))
    return _("the flash frame was chosen for another photo, so it is not used");
  dt_imgid_t flash = dt_image_get_id_full_path(path);
  g_autofree char *readable = dt_is_valid_imgid(flash) ? readable_path(flash) : g_strdup(path);
  if (!g_file_test(readable, G_FILE_TEST_IS_REGULAR))
    return _("the flash frame is missing, so the photo is denoised alone");
  return NULL;
}

/* darktable keeps this tag only as translated text. */
static gboolean flash_fired(dt_imgid_t image) {
  g_autofree char *path = readable_path(image);
  g_autofree guint8 *tags = NULL;
  int size = dt_exif_read_blob(&tags, path, image, TRUE, 0, 0, FALSE);
  g_autoptr(GByteArray) block = g_byte_array_new();
  g_byte_array_append(block, (const guint8 *)"Exif\0", 6);
  g_byte_array_append(block, tags, size);
  ExifData *exif = exif_data_new_from_data(block->data, block->len);
  const ExifEntry *flash = exif_content_get_entry(exif->ifd[EXIF_IFD_EXIF], EXIF_TAG_FLASH);
  gboolean fired = flash && flash->size == sizeof(ExifShort) &&
                   exif_get_short(flash->data, exif_data_get_byte_order(exif)) & 1;
  exif_data_unref(exif);
  return fired;
}

dt_imgid_t fg_choice_suggest(const dt_image_t *photo) {
  /* Of a raw and a JPEG of one shot, prefer the photo's kind. */
  g_autoptr(sqlite3_stmt) neighbours = fg_library_query(
      "SELECT other.id, abs(other.datetime_taken - photo.datetime_taken) AS apart"
      " FROM main.images AS photo JOIN main.images AS other USING (film_id)"
      " WHERE photo.id = %d AND other.filename != photo.filename AND other.version = 0"
      "  AND apart <= %lld"
      " ORDER BY apart, substr(other.filename, -3) != substr(photo.filename, -3),"
      "  abs(other.id - photo.id)"
      " LIMIT %d",
      photo->id, (long long)MAX_SECONDS_APART * G_TIME_SPAN_SECOND, NEIGHBOURS);
  while (sqlite3_step(neighbours) == SQLITE_ROW)
    if (flash_fired(sqlite3_column_int(neighbours, 0)))
      return sqlite3_column_int(neighbours, 0);
  return NO_IMGID;
}
