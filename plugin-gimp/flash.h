/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The flash frame that goes with a photo. */

#ifndef FG_GIMP_FLASH_H
#define FG_GIMP_FLASH_H

#include <libgimp/gimp.h>

/* A layer, else a file, else no flash frame. */
typedef struct {
  GimpDrawable *layer;
  GFile *file; /* owned */
} FgFlash;

void fg_flash_clear(FgFlash *flash);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FgFlash, fg_flash_clear)

/* Local pixels in the photo's coordinates. They are NULL for no flash frame. */
gboolean fg_flash_read(const FgFlash *flash, GimpDrawable *photo, GeglBuffer **pixels,
                       GError **error);

/* The choice stays with the photo's layer until its image is closed. It is not among
 * the remembered settings, which would carry it over to other photos. */
void fg_flash_remember(const FgFlash *flash, GimpDrawable *photo);

/* What was remembered for this photo, or else the likeliest open layer. */
FgFlash fg_flash_suggest(GimpDrawable *photo);

#endif
