/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "noise-filter.h"

#include "pixels.h"
#include "procedures.h"

gboolean fg_check_takes_filters(GimpDrawable *drawable, GError **error) {
  return GIMP_IS_LAYER(drawable) ||
         fg_refuse(error, _("“%s” is a mask or a channel. Select a layer."), drawable);
}

gboolean fg_add_noise_filter(GimpDrawable *layer, const char *name, GError **error,
                             const char *first_property, ...) {
  GeglRectangle region;
  if (!fg_selected_region(layer, &region, error))
    return FALSE;
  GimpDrawableFilter *filter = gimp_drawable_filter_new(layer, "flashgrain:camera-noise", name);
  if (!filter)
    return fg_gimp_failed(error);

  /* Two layers that shared a seed would show the same grain. */
  g_autofree char *layer_name = gimp_item_get_name(GIMP_ITEM(layer));
  guint32 seed = flashgrain_image_seed(gimp_item_get_tattoo(GIMP_ITEM(layer)), layer_name);
  GObject *config = G_OBJECT(gimp_drawable_filter_get_config(filter));
  g_object_set(config, "seed", seed, NULL);
  va_list properties;
  va_start(properties, first_property);
  g_object_set_valist(config, first_property, properties);
  va_end(properties);

  gimp_drawable_append_filter(layer, filter);
  return gimp_pdb_get_last_status(gimp_get_pdb()) == GIMP_PDB_SUCCESS || fg_gimp_failed(error);
}
