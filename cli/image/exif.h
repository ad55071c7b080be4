/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The Exif tags that the command acts on, and the copying that libvips leaves undone. */

#ifndef CLI_EXIF_H
#define CLI_EXIF_H

#include "files.h"

typedef enum { FLASH_UNKNOWN, FLASH_OFF, FLASH_FIRED } Flash;

/* What a file does not say is 0 or NULL. */
typedef struct {
  char *make, *model;
  double iso;
  double time; /* of the shot, in seconds */
  Flash flash;
  int orientation;
  gboolean is_adobe_rgb;
  gboolean lacks_alpha;     /* a TIFF's extra channels are masks or inks */
  gboolean describes_photo; /* holds more than how the pixels are stored */
} Exif;

Exif *exif_read(const char *path);
void exif_free(Exif *exif);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exif, exif_free)

/* The tags as a JPEG would hold them, or NULL. */
GBytes *exif_block(const char *path, int orientation);

/* Fails only if the file may be harmed. Tags that do not fit it are reported. */
gboolean exif_copy(const char *path, const NewFile *file, int orientation, GError **error);

#endif
