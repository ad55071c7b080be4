/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Flash-Guided Denoise. GIMP cancels a plug-in by ending its process, so nothing
 * in the image changes until the whole result is ready. */

#include "denoise-dialog.h"
#include "denoise-job.h"
#include "layers.h"
#include "pixels.h"

/* The part of the progress bar that alignment takes. */
#define ANALYSIS_SHARE 0.15

static void describe(GimpProcedure *procedure) {
  gimp_procedure_set_menu_label(procedure, _("Flash-Guided Denoise…"));
  gimp_procedure_add_menu_path(procedure, "<Image>/Filters/Enhance");
  gimp_procedure_set_documentation(
      procedure, _("Remove noise, with detail from a flash photo of the same scene"),
      _("With neither a flash layer nor a flash file, the photo is denoised alone."), NULL);

  GParamFlags per_photo = G_PARAM_READWRITE | GIMP_PARAM_DONT_SERIALIZE;
  gimp_procedure_add_drawable_argument(procedure, "flash", _("_Flash"),
                                       _("The same scene, shot with flash"), TRUE, per_photo);
  gimp_procedure_add_file_argument(procedure, "flash-file", _("Flash file"),
                                   _("A file to use where no flash layer is given"),
                                   GIMP_FILE_CHOOSER_ACTION_OPEN, TRUE, NULL, per_photo);
  gsize count;
  const FlashgrainControl *controls = flashgrain_denoise_controls(&count);
  for (const FlashgrainControl *control = controls; control < controls + count; control++)
    gimp_procedure_add_double_argument(procedure, control->name, _(control->label),
                                       _(control->tooltip), control->minimum, control->maximum,
                                       control->default_value, G_PARAM_READWRITE);
  gimp_procedure_add_boolean_argument(procedure, "align", _("_Align the flash frame"),
                                      _("Correct for camera movement between the two shots"),
                                      flashgrain_denoise_setup_defaults().align, G_PARAM_READWRITE);
  gimp_procedure_add_boolean_argument(procedure, "new-layer", _("Put the result on a _new layer"),
                                      _("Denoise a copy of the layer, and keep the original"),
                                      FALSE, G_PARAM_READWRITE);
  /* Remembered, it would paint the map over the next photo. */
  gimp_procedure_add_boolean_argument(
      procedure, "show-trust", _("Show where the flash is _trusted"),
      _("A map in place of the result: the brighter, the more the flash frame is used"), FALSE,
      per_photo);
}

static gboolean check_photo(GimpDrawable *photo, GError **error) {
  if (gimp_item_is_group(GIMP_ITEM(photo)))
    return fg_refuse(error, _("“%s” is a layer group. Select a layer in it."), photo);
  if (gimp_drawable_is_indexed(photo))
    return fg_refuse(error, _("“%s” has indexed colours. Choose Image > Mode > RGB first."), photo);
  GeglRectangle region;
  return fg_selected_region(photo, &region, error) &&
         flashgrain_check_size(gimp_drawable_get_width(photo), gimp_drawable_get_height(photo),
                               error);
}

/* The pixels are read afresh, since the image stays editable while the dialog is open. */
static GeglBuffer *denoise(GimpProcedureConfig *config, GimpDrawable *photo, const FgFlash *flash,
                           GError **error) {
  GeglRectangle region;
  g_auto(FgDenoiseJob) job = {0};
  if (!fg_selected_region(photo, &region, error) || !fg_flash_read(flash, photo, &job.flash, error))
    return NULL;
  gimp_progress_init(_("Denoising"));
  job.photo = fg_copy_pixels(photo, NULL);
  fg_denoise_job_configure(&job, config);

  FlashgrainRun run = fg_run_with_progress(&(FgProgressSpan){0, ANALYSIS_SHARE});
  if (!fg_denoise_job_analyse(&job, &run, error))
    return NULL;
  run = fg_run_with_progress(&(FgProgressSpan){ANALYSIS_SHARE, 1});
  GeglBuffer *result = fg_denoise_job_render(&job, &region, &run, error);
  if (result && flashgrain_denoise_notice(job.plan))
    gimp_message(flashgrain_denoise_notice(job.plan));
  return result;
}

/* Not yet in the image. */
static GimpDrawable *new_result_layer(GimpDrawable *photo) {
  GimpItem *copy = GIMP_ITEM(gimp_layer_copy(GIMP_LAYER(photo)));
  g_autofree char *name = gimp_item_get_name(GIMP_ITEM(photo));
  g_autofree char *copy_name = g_strdup_printf(_("%s denoised"), name);
  gimp_item_set_name(copy, copy_name);
  gimp_item_set_lock_content(copy, FALSE);
  gimp_item_set_visible(copy, TRUE);
  return GIMP_DRAWABLE(copy);
}

static gboolean insert_above(GimpDrawable *layer, GimpDrawable *photo) {
  GimpImage *image = fg_image_of(photo);
  return gimp_image_insert_layer(image, GIMP_LAYER(layer),
                                 GIMP_LAYER(gimp_item_get_parent(GIMP_ITEM(photo))),
                                 gimp_image_get_item_position(image, GIMP_ITEM(photo)));
}

static void send_to_shadow(GeglBuffer *result, GimpDrawable *target) {
  g_autoptr(GeglBuffer) shadow = gimp_drawable_get_shadow_buffer(target);
  gegl_buffer_copy(result, NULL, GEGL_ABYSS_NONE, shadow, NULL);
  gegl_buffer_flush(shadow);
}

/* One undo step. Merging the shadow buffer applies the selection. */
static gboolean apply(GeglBuffer *result, GimpDrawable *photo, gboolean new_layer,
                      GimpDrawable *layer_to_hide, GError **error) {
  GimpImage *image = fg_image_of(photo);
  GimpDrawable *target = new_layer ? new_result_layer(photo) : photo;
  send_to_shadow(result, target);

  gimp_image_undo_group_start(image);
  gboolean applied =
      (!new_layer || insert_above(target, photo)) && gimp_drawable_merge_shadow(target, TRUE);
  if (!applied)
    fg_gimp_failed(error);
  else if (layer_to_hide)
    gimp_item_set_visible(GIMP_ITEM(layer_to_hide), FALSE);
  gimp_image_undo_group_end(image);

  const GeglRectangle *region = gegl_buffer_get_extent(result);
  gimp_drawable_update(target, region->x, region->y, region->width, region->height);
  return applied;
}

static FgFlash flash_argument(GimpProcedureConfig *config) {
  g_autoptr(GimpDrawable) layer = NULL; /* libgimp keeps it alive */
  GFile *file = NULL;
  g_object_get(config, "flash", &layer, "flash-file", &file, NULL);
  return (FgFlash){layer, file};
}

static gboolean run(const FgCall *call, GError **error) {
  GimpDrawable *photo = call->drawable;
  if (!check_photo(photo, error))
    return FALSE;
  gboolean scripted = call->mode == GIMP_RUN_NONINTERACTIVE;
  g_auto(FgFlash) flash = flash_argument(call->config);
  if (!scripted && !flash.layer && !flash.file)
    flash = fg_flash_suggest(photo);
  if (call->mode == GIMP_RUN_INTERACTIVE && !fg_denoise_dialog_run(call, &photo, &flash))
    return FALSE;
  if (!fg_check_exists(photo, error))
    return FALSE;

  gboolean new_layer;
  g_object_get(call->config, "new-layer", &new_layer, NULL);
  new_layer = new_layer && GIMP_IS_LAYER(photo);
  if (!new_layer && gimp_item_get_lock_content(GIMP_ITEM(photo)))
    return fg_refuse(error, _("The pixels of “%s” are locked."), photo);

  g_autoptr(GeglBuffer) result = denoise(call->config, photo, &flash, error);
  if (!result)
    return FALSE;

  fg_flash_remember(&flash, photo);
  if (photo != call->drawable)
    gimp_image_set_selected_layers(fg_image_of(photo),
                                   (const GimpLayer *[]){GIMP_LAYER(photo), NULL});
  gboolean flash_covers_result = !scripted && flash.layer && fg_lies_above(flash.layer, photo);
  return apply(result, photo, new_layer, flash_covers_result ? flash.layer : NULL, error);
}

const FgProcedure fg_denoise_procedure = {"plug-in-flashgrain-denoise", describe, run};
