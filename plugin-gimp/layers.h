/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Finding layers, and what their files said about them. */

#ifndef FG_GIMP_LAYERS_H
#define FG_GIMP_LAYERS_H

#include <libgimp/gimp.h>

/* The layers that are not groups, from the top down. Free the list only. */
GList *fg_image_layers(GimpImage *image);

/* Those of every open image, starting with this one. */
GList *fg_open_layers(GimpImage *first);

GimpImage *fg_image_of(GimpDrawable *drawable);

/* Fails for a drawable that was deleted, perhaps while a dialog was open. GIMP ends a
 * plug-in that reads one. */
gboolean fg_check_exists(GimpDrawable *drawable, GError **error);

/* Whether both are layers of one image, and the first is the higher. */
gboolean fg_lies_above(GimpDrawable *upper, GimpDrawable *lower);

/* Where a layer lies on the photo. One of another image starts at the photo's corner. */
void fg_relative_offset(GimpDrawable *layer, GimpDrawable *photo, int *x, int *y);

/* A tag such as "Exif.Image.Model" in its raw form, or NULL. Free it with g_free(). */
char *fg_exif_text(GimpImage *image, const char *tag);

#endif
