/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Match Camera Noise: measures one layer and gives another a filter with that noise. */

#include "layer-combo.h"
#include "layers.h"
#include "noise-filter.h"
#include "pixels.h"
#include "procedures.h"

static void describe(GimpProcedure *procedure) {
  gimp_procedure_set_menu_label(procedure, _("Match Camera Noise…"));
  gimp_procedure_add_menu_path(procedure, "<Image>/Filters/Noise");
  gimp_procedure_set_documentation(
      procedure, _("Give this layer the noise of another"),
      _("Measures the noise of the reference, and adds an editable Camera Noise filter that "
        "holds the profile."),
      NULL);
  gimp_procedure_add_drawable_argument(procedure, "reference", _("Noisy _reference"),
                                       _("The layer whose noise to measure. None: the layer below"),
                                       TRUE, G_PARAM_READWRITE | GIMP_PARAM_DONT_SERIALIZE);
  gimp_procedure_add_boolean_argument(procedure, "measure-selection",
                                      _("_Measure only inside the selection"),
                                      _("The selection marks the part of the reference to measure. "
                                        "Otherwise it marks where to add noise"),
                                      TRUE, G_PARAM_READWRITE);
}

/* A pasted element usually lies on its photo: the largest visible layer below it. */
static GimpDrawable *likely_reference(GimpDrawable *target) {
  g_autoptr(GList) layers = fg_image_layers(fg_image_of(target));
  GList *position = g_list_find(layers, target);
  GimpDrawable *best = NULL;
  gint64 best_area = 0;
  for (GList *link = position ? position->next : layers; link; link = link->next) {
    gint64 area =
        (gint64)gimp_drawable_get_width(link->data) * gimp_drawable_get_height(link->data);
    if (area > best_area && gimp_item_get_visible(link->data)) {
      best = link->data;
      best_area = area;
    }
  }
  return best;
}

/* ---- The dialog ---- */

static void on_reference_changed(GtkWidget *combo, GimpProcedureDialog *dialog) {
  GimpDrawable *reference = fg_layer_combo_get(combo);
  gtk_dialog_set_response_sensitive(GTK_DIALOG(dialog), GTK_RESPONSE_OK, reference != NULL);
  gimp_procedure_dialog_set_sensitive(dialog, "measure-selection",
                                      reference && !gimp_selection_is_empty(fg_image_of(reference)),
                                      NULL, NULL, FALSE);
}

/* NULL if the user cancels. */
static GimpDrawable *ask_for_reference(const FgCall *call, GimpDrawable *suggestion) {
  gimp_ui_init("flashgrain");
  GtkWidget *window =
      gimp_procedure_dialog_new(call->procedure, call->config, _("Match Camera Noise"));
  GimpProcedureDialog *dialog = GIMP_PROCEDURE_DIALOG(window);
  GtkWidget *combo = fg_layer_combo_new(fg_image_of(call->drawable));
  GtkWidget *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 6, "row-spacing", 12, NULL);

  g_autofree char *name = gimp_item_get_name(GIMP_ITEM(call->drawable));
  g_autofree char *purpose = g_strdup_printf(
      _("“%s” gets the noise of the reference, as a filter that you can edit later."), name);
  gtk_grid_attach(GTK_GRID(grid),
                  g_object_new(GTK_TYPE_LABEL, "label", purpose, "wrap", TRUE, "max-width-chars",
                               50, "xalign", 0.0, NULL),
                  0, 0, 2, 1);
  gimp_grid_attach_aligned(GTK_GRID(grid), 0, 1, _("Noisy _reference:"), 0, 0.5f, combo, 1);
  gtk_container_add(GTK_CONTAINER(gtk_dialog_get_content_area(GTK_DIALOG(dialog))), grid);
  gtk_widget_show_all(grid);
  gimp_procedure_dialog_fill(dialog, "measure-selection", NULL);

  if (suggestion)
    gimp_int_combo_box_set_active(GIMP_INT_COMBO_BOX(combo),
                                  gimp_item_get_id(GIMP_ITEM(suggestion)));
  g_signal_connect(combo, "changed", G_CALLBACK(on_reference_changed), dialog);
  on_reference_changed(combo, dialog);

  GimpDrawable *reference = gimp_procedure_dialog_run(dialog) ? fg_layer_combo_get(combo) : NULL;
  gtk_widget_destroy(window);
  return reference;
}

/* ---- Measuring ---- */

typedef struct {
  FlashgrainSource pixels;
  GeglBuffer *selection;
} SelectedPixels;

/* The matcher counts only opaque pixels, so the selection goes into alpha. */
static void read_selected(const FlashgrainBuffer *region, gpointer data) {
  const SelectedPixels *selected = data;
  selected->pixels.read(region, selected->pixels.data);

  FlashgrainRect rect = region->rect;
  g_autofree float *coverage = g_new(float, (gsize)rect.width *rect.height);
  gegl_buffer_get(selected->selection, GEGL_RECTANGLE(rect.x, rect.y, rect.width, rect.height), 1.0,
                  babl_format("Y float"), coverage, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
  for (int y = 0; y < rect.height; y++)
    for (int x = 0; x < rect.width; x++)
      region->pixels[y * region->stride + x * 4 + 3] *= coverage[(gsize)y * rect.width + x];
}

static char *measure(GimpDrawable *reference, gboolean selection_only, GError **error) {
  GeglRectangle region;
  if (selection_only && !fg_selected_region(reference, &region, error))
    return NULL;
  gimp_progress_init(_("Measuring noise"));
  g_autoptr(GeglBuffer) pixels = fg_copy_pixels(reference, selection_only ? &region : NULL);
  g_autoptr(GeglBuffer) selection = selection_only ? fg_copy_selection(reference, &region) : NULL;
  SelectedPixels selected = {fg_gegl_source(pixels), selection};
  FlashgrainSource source = selected.pixels;
  if (selection)
    source = (FlashgrainSource){source.bounds, read_selected, &selected};

  g_autoptr(FlashgrainMatcher) matcher = flashgrain_matcher_new();
  FlashgrainRun gather = fg_run_with_progress(&(FgProgressSpan){0, 0.5});
  FlashgrainRun fit = fg_run_with_progress(&(FgProgressSpan){0.5, 1});
  if (!flashgrain_matcher_add(matcher, &source, NULL, &gather, error))
    return NULL;
  return flashgrain_matcher_profile(matcher, &fit, error);
}

/* ---- Adding the filter ---- */

/* The selection would become the filter's mask, so it is lifted meanwhile if it only
 * marked the reference. */
static gboolean add_filter(GimpDrawable *layer, const char *profile, gboolean lift_selection,
                           GError **error) {
  GimpImage *image = fg_image_of(layer);
  g_autofree GimpLayer **selected_layers = gimp_image_get_selected_layers(image);
  gimp_image_undo_group_start(image);
  GimpChannel *saved = lift_selection ? gimp_selection_save(image) : NULL;
  if (saved)
    gimp_selection_none(image);

  gboolean added =
      fg_add_noise_filter(layer, _("Matched Camera Noise"), error, "profile", profile, NULL);

  if (saved) {
    gimp_context_push();
    gimp_context_set_feather(FALSE);
    gimp_image_select_item(image, GIMP_CHANNEL_OP_REPLACE, GIMP_ITEM(saved));
    gimp_context_pop();
    gimp_image_remove_channel(image, saved);
    gimp_image_set_selected_layers(image, (const GimpLayer **)selected_layers);
  }
  gimp_image_undo_group_end(image);
  return added;
}

static gboolean run(const FgCall *call, GError **error) {
  if (!fg_check_takes_filters(call->drawable, error))
    return FALSE;
  g_autoptr(GimpDrawable) given = NULL;
  g_object_get(call->config, "reference", &given, NULL);
  GimpDrawable *reference = given ? given : likely_reference(call->drawable);
  if (call->mode == GIMP_RUN_INTERACTIVE && !(reference = ask_for_reference(call, reference)))
    return FALSE;
  if (!reference)
    return fg_refuse(error, _("No visible layer lies below “%s”. Choose a reference."),
                     call->drawable);
  if (!fg_check_exists(reference, error) || !fg_check_exists(call->drawable, error))
    return FALSE;

  gboolean selection_only;
  g_object_get(call->config, "measure-selection", &selection_only, NULL);
  selection_only = selection_only && !gimp_selection_is_empty(fg_image_of(reference));
  g_autofree char *profile = measure(reference, selection_only, error);
  gboolean same_image = fg_image_of(reference) == fg_image_of(call->drawable);
  return profile && add_filter(call->drawable, profile, selection_only && same_image, error);
}

const FgProcedure fg_match_procedure = {"plug-in-flashgrain-match", describe, run};
