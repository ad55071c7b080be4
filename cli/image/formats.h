/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The file formats that the command writes, and what each can hold. */

#ifndef CLI_FORMATS_H
#define CLI_FORMATS_H

#include "libvips.h"
#include "raster.h"

typedef struct {
  const char *extensions[4];
  const char *saver; /* a libvips operation and its options */
  const char *options;
  Depth deepest;
  gboolean has_alpha, has_grey, has_cmyk;
  gboolean has_orientation;   /* that viewers honour */
  gboolean exiv2_writes_exif; /* libvips writes none in TIFF, and drops tags it does not know */
} Format;

/* By extension, in any letter case. NULL for others. */
const Format *format_of(const char *path);
gboolean is_raw_name(const char *path);

/* The lowest JPEG quality that is nowhere coarser than this file, or 0 if it is no JPEG. */
int jpeg_quality_of(const char *path);

/* Sets the error to the first line of libvips' complaint. Returns FALSE. */
gboolean fail_in_vips(GError **error, const char *path, const char *what);

#endif
