/* SPDX-License-Identifier: GPL-3.0-or-later */

/* A menu of the open layers. GIMP's own puts ID numbers in every label. */

#ifndef FG_GIMP_LAYER_COMBO_H
#define FG_GIMP_LAYER_COMBO_H

#include <libgimp/gimpui.h>

/* A GimpIntComboBox whose values are item IDs, with the layers of the image first. */
GtkWidget *fg_layer_combo_new(GimpImage *image);

/* NULL for an entry that is no layer, or a layer that has been deleted. */
GimpDrawable *fg_layer_combo_get(GtkWidget *combo);

#endif
