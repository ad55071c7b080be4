/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_TEXT_BYTES = 1 << 28, SENT_BYTES = 1 << 22 };

gboolean fail_to_write(GError **error, const char *path) {
  return fail(error, path, _("Cannot write it: %s"), g_strerror(errno));
}

static char *follow_links(const char *path) {
#ifdef G_OS_UNIX
  char *target = realpath(path, NULL);
  if (target)
    return target;
#endif
  return g_canonicalize_filename(path, NULL);
}

static char *hidden_name(const char *folder) {
  g_autofree char *unique = g_uuid_string_random();
  return g_strconcat(folder, G_DIR_SEPARATOR_S ".flashgrain-", unique, NULL);
}

/* A draft without a name is gone even after a kill. Not every file system has them. */
static void open_draft(NewFile *file) {
  g_autofree char *folder = g_path_get_dirname(file->target);
#ifdef O_TMPFILE
  if (g_file_test("/proc/self/fd", G_FILE_TEST_IS_DIR))
    file->descriptor = g_open(folder, O_TMPFILE | O_RDWR, 0666);
  if (file->descriptor >= 0) {
    file->draft = g_strdup_printf("/proc/self/fd/%d", file->descriptor);
    return;
  }
#endif
  file->draft = hidden_name(folder);
  file->descriptor = g_open(file->draft, O_CREAT | O_EXCL | O_RDWR, 0666);
  file->draft_has_name = file->descriptor >= 0;
}

NewFile *new_file_open(const char *path, GError **error) {
  g_autoptr(NewFile) file = g_new(NewFile, 1);
  *file = (NewFile){.descriptor = -1, .name = g_strdup(path), .target = follow_links(path)};
  GStatBuf old;
  const gboolean exists = g_stat(file->target, &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    fail(error, path, _("Cannot write it: it is not an ordinary file"));
    return NULL;
  }
  if (!exists || g_access(file->target, W_OK) == 0)
    open_draft(file);
  if (file->descriptor < 0) {
    fail_to_write(error, path);
    return NULL;
  }
  file->replaces = exists;
  if (exists)
    g_chmod(file->draft, old.st_mode & 0777);
  return g_steal_pointer(&file);
}

gboolean write_all(int descriptor, const void *data, gsize size) {
  for (gsize done = 0; done < size;) {
    const gssize written = write(descriptor, (const char *)data + done, size - done);
    if (written < 0)
      return FALSE;
    done += written;
  }
  return TRUE;
}

gboolean new_file_write(NewFile *file, const void *data, gsize size, GError **error) {
  if (!write_all(file->descriptor, data, size))
    return fail_to_write(error, file->name);
#ifdef SYNC_FILE_RANGE_WRITE
  /* The commit waits for the disk, so let that work alongside the filter. */
  file->unsent += size;
  if (file->replaces && file->unsent >= SENT_BYTES) {
    sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    file->unsent = 0;
  }
#endif
  return TRUE;
}

static gboolean name_draft(G_GNUC_UNUSED NewFile *file) {
#ifdef O_TMPFILE
  if (file->draft_has_name)
    return TRUE;
  g_autofree char *folder = g_path_get_dirname(file->target);
  g_autofree char *nameless = file->draft;
  file->draft = hidden_name(folder);
  file->draft_has_name = linkat(AT_FDCWD, nameless, AT_FDCWD, file->draft, AT_SYMLINK_FOLLOW) == 0;
#endif
  return file->draft_has_name;
}

gboolean new_file_commit(NewFile *file, GError **error) {
  /* An old file gives way only to one that would outlast a power cut. */
  if ((g_file_test(file->target, G_FILE_TEST_EXISTS) && g_fsync(file->descriptor) != 0) ||
      !name_draft(file) || close(g_steal_fd(&file->descriptor)) != 0 ||
      g_rename(file->draft, file->target) != 0)
    return fail_to_write(error, file->name);
  file->draft_has_name = FALSE;
  return TRUE;
}

void new_file_free(NewFile *file) {
  if (file->descriptor >= 0)
    close(file->descriptor);
  if (file->draft_has_name)
    g_unlink(file->draft);
  g_free(file->draft);
  g_free(file->name);
  g_free(file->target);
  g_free(file);
}

gboolean check_readable(const char *path, GError **error) {
  if (g_access(path, R_OK) != 0)
    return fail(error, path, "%s", g_strerror(errno));
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
         fail(error, path, _("This is not an ordinary file"));
}

char *read_text(const char *path, GError **error) {
  g_autoptr(GMappedFile) file =
      check_readable(path, error) ? g_mapped_file_new(path, FALSE, error) : NULL;
  if (!file)
    return NULL;
  const char *bytes = g_mapped_file_get_contents(file);
  const gsize size = g_mapped_file_get_length(file);
  const gboolean wide = size >= 2 && (guint8)bytes[0] >= 0xfe;
  gsize length = 0;
  g_autofree char *text =
      size == 0 || size > MAX_TEXT_BYTES
          ? NULL
          : g_convert(bytes, (gssize)size, "UTF-8", wide ? "UTF-16" : "UTF-8", NULL, &length, NULL);
  if (!text || strlen(text) != length) {
    fail(error, path, _("The file is empty, or is not text in UTF-8 or UTF-16"));
    return NULL;
  }
  g_autoptr(GRegex) line_end = g_regex_new("\r\n?", 0, 0, NULL);
  const char *start = g_str_has_prefix(text, "\ufeff") ? g_utf8_next_char(text) : text;
  return g_regex_replace_literal(line_end, start, -1, 0, "\n", 0, NULL);
}

gboolean write_text(const char *path, const char *text, GError **error) {
  g_autoptr(NewFile) file = new_file_open(path, error);
  return file && new_file_write(file, text, strlen(text), error) && new_file_commit(file, error);
}
