/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Add Camera Noise from Exif: a GEGL operation cannot see the image's metadata. */

#include "layers.h"
#include "noise-filter.h"
#include "procedures.h"

static void describe(GimpProcedure *procedure) {
  gimp_procedure_set_menu_label(procedure, _("Add Camera Noise from Exif"));
  gimp_procedure_add_menu_path(procedure, "<Image>/Filters/Noise");
  gimp_procedure_set_documentation(
      procedure, _("Add camera noise for the camera and ISO that the image's Exif names"),
      _("Adds an editable Camera Noise filter to the layer."), NULL);
}

static gboolean run(const FgCall *call, GError **error) {
  if (!fg_check_takes_filters(call->drawable, error))
    return FALSE;
  GimpImage *image = fg_image_of(call->drawable);
  g_autofree char *make = fg_exif_text(image, "Exif.Image.Make");
  g_autofree char *model = fg_exif_text(image, "Exif.Image.Model");
  g_autofree char *iso = fg_exif_text(image, "Exif.Photo.ISOSpeedRatings");
  if (!model && !iso)
    return fg_refuse(error,
                     _("The image of “%s” names no camera or ISO in its Exif. "
                       "Use Add Camera Noise or Match Camera Noise."),
                     call->drawable);

  FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
  flashgrain_noise_settings_from_exif(&settings, make, model, iso ? g_ascii_strtod(iso, NULL) : 0);
  return fg_add_noise_filter(call->drawable, _("Camera Noise"), error, "camera", settings.camera,
                             "iso", settings.iso, NULL);
}

const FgProcedure fg_exif_noise_procedure = {"plug-in-flashgrain-exif-noise", describe, run};
