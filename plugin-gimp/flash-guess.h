/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Which open layer is a photo's flash frame, judged by names, Exif and thumbnails. */

#ifndef FG_GIMP_FLASH_GUESS_H
#define FG_GIMP_FLASH_GUESS_H

#include <libgimp/gimp.h>

/* A layer that shows the same scene in other light, or NULL. */
GimpDrawable *fg_guess_flash_layer(GimpDrawable *photo);

/* Whether names or Exif say that the photo is the flash frame of the two. */
gboolean fg_roles_seem_swapped(GimpDrawable *photo, GimpDrawable *flash);

#endif
