/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "layer-combo.h"

#include "layers.h"

#define THUMBNAIL_SIZE 24

static char *label_for(GimpDrawable *layer, GimpImage *current) {
  g_autofree char *name = gimp_item_get_name(GIMP_ITEM(layer));
  if (fg_image_of(layer) == current)
    return g_steal_pointer(&name);
  g_autofree char *image_name = gimp_image_get_name(fg_image_of(layer));
  return g_strdup_printf("%s / %s", image_name, name);
}

GtkWidget *fg_layer_combo_new(GimpImage *image) {
  GtkWidget *combo = g_object_new(GIMP_TYPE_INT_COMBO_BOX, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                  "hexpand", TRUE, NULL);
  /* GIMP 3.0's own cells leave the thumbnail out. */
  GtkCellRenderer *cell = g_object_new(GTK_TYPE_CELL_RENDERER_PIXBUF, "xpad", 2, NULL);
  gtk_cell_layout_pack_start(GTK_CELL_LAYOUT(combo), cell, FALSE);
  gtk_cell_layout_reorder(GTK_CELL_LAYOUT(combo), cell, 0);
  gtk_cell_layout_add_attribute(GTK_CELL_LAYOUT(combo), cell, "pixbuf", GIMP_INT_STORE_PIXBUF);

  g_autoptr(GList) layers = fg_open_layers(image);
  for (GList *link = layers; link; link = link->next) {
    g_autofree char *label = label_for(link->data, image);
    g_autoptr(GdkPixbuf) thumbnail = gimp_drawable_get_thumbnail(
        link->data, THUMBNAIL_SIZE, THUMBNAIL_SIZE, GIMP_PIXBUF_SMALL_CHECKS);
    gimp_int_combo_box_append(GIMP_INT_COMBO_BOX(combo), GIMP_INT_STORE_VALUE,
                              gimp_item_get_id(link->data), GIMP_INT_STORE_LABEL, label,
                              GIMP_INT_STORE_PIXBUF, thumbnail, -1);
  }
  return combo;
}

GimpDrawable *fg_layer_combo_get(GtkWidget *combo) {
  int id = 0;
  gimp_int_combo_box_get_active(GIMP_INT_COMBO_BOX(combo), &id);
  return id > 0 ? gimp_drawable_get_by_id(id) : NULL;
}
