/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "layers.h"

#include <gexiv2/gexiv2.h>

#include "translate.h"

GList *fg_image_layers(GimpImage *image) {
  GList *pending = gimp_image_list_layers(image), *layers = NULL;
  while (pending) {
    GimpItem *item = pending->data;
    pending = g_list_delete_link(pending, pending);
    if (gimp_item_is_group(item))
      pending = g_list_concat(gimp_item_list_children(item), pending);
    else
      layers = g_list_prepend(layers, item);
  }
  return g_list_reverse(layers);
}

GList *fg_open_layers(GimpImage *first) {
  GList *layers = fg_image_layers(first);
  g_autofree GimpImage **images = gimp_get_images();
  for (GimpImage **image = images; *image; image++)
    if (*image != first)
      layers = g_list_concat(layers, fg_image_layers(*image));
  return layers;
}

GimpImage *fg_image_of(GimpDrawable *drawable) {
  return gimp_item_get_image(GIMP_ITEM(drawable));
}

gboolean fg_check_exists(GimpDrawable *drawable, GError **error) {
  /* A deleted layer stays valid while the undo history holds it. */
  GimpItem *item = GIMP_ITEM(drawable);
  if (gimp_item_is_valid(item)) {
    g_autoptr(GList) layers = fg_image_layers(fg_image_of(drawable));
    if (!GIMP_IS_LAYER(item) || gimp_item_is_group(item) || g_list_find(layers, item))
      return TRUE;
  }
  g_set_error_literal(error, GIMP_PLUG_IN_ERROR, 0, _("The layer has been deleted."));
  return FALSE;
}

gboolean fg_lies_above(GimpDrawable *upper, GimpDrawable *lower) {
  g_autoptr(GList) layers = fg_image_layers(fg_image_of(upper));
  return g_list_index(g_list_find(layers, upper), lower) > 0;
}

void fg_relative_offset(GimpDrawable *layer, GimpDrawable *photo, int *x, int *y) {
  *x = *y = 0;
  if (fg_image_of(layer) != fg_image_of(photo))
    return;
  int photo_x, photo_y;
  gimp_drawable_get_offsets(photo, &photo_x, &photo_y);
  gimp_drawable_get_offsets(layer, x, y);
  *x -= photo_x;
  *y -= photo_y;
}

char *fg_exif_text(GimpImage *image, const char *tag) {
  g_autoptr(GimpMetadata) metadata = gimp_image_get_metadata(image);
  return metadata ? gexiv2_metadata_try_get_tag_string(GEXIV2_METADATA(metadata), tag, NULL) : NULL;
}
