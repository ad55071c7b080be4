/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The camera noise module's controls. */

#include "chooser.h"
#include "library.h"
#include "match.h"
#include "module.h"
#include "params.h"

typedef struct {
  GtkWidget *camera, *iso, *keep_tones, *noise_only, *fixed_seed;
  FgChooser *reference;
} dt_iop_cameranoise_gui_data_t;

static void on_reference(dt_iop_module_t *self, dt_imgid_t image) {
  if (dt_is_valid_imgid(image)) {
    fg_match_start(self, image);
    return;
  }
  FgNoiseParams *params = self->params;
  memset(params->matched_file, 0, sizeof params->matched_file);
  memset(params->profile, 0, sizeof params->profile);
  dt_dev_add_history_item(self->dev, self, TRUE);
  dt_iop_gui_update(self);
}

static void suggest_selected(gpointer signals, dt_iop_module_t *self) {
  const dt_iop_cameranoise_gui_data_t *gui = self->gui_data;
  g_autoptr(sqlite3_stmt) other = fg_library_query(
      "SELECT min(imgid) FROM main.selected_images WHERE imgid != %d HAVING count(*) = 1",
      self->dev->image_storage.id);
  fg_chooser_suggest(gui->reference,
                     sqlite3_step(other) == SQLITE_ROW ? sqlite3_column_int(other, 0) : NO_IMGID);
}

static void stop_suggesting(dt_iop_module_t *self) {
  dt_control_signal_disconnect(darktable.signals, G_CALLBACK(suggest_selected), self);
}

void gui_update(dt_iop_module_t *self) {
  const dt_iop_cameranoise_gui_data_t *gui = self->gui_data;
  const FgNoiseParams *params = self->params, *defaults = self->default_params;
  g_autofree char *matched = g_strndup(params->matched_file, sizeof params->matched_file);
  fg_chooser_show(gui->reference, matched);
  suggest_selected(NULL, self);
  gtk_widget_set_sensitive(gui->camera, !params->profile[0]);
  gtk_widget_set_sensitive(gui->iso, !params->profile[0]);
  dt_bauhaus_combobox_set_default(gui->camera, defaults->camera);
  dt_bauhaus_slider_set_default(gui->iso, defaults->iso);
  gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(gui->keep_tones), params->keep_tones);
  gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(gui->noise_only), params->noise_only);
  gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(gui->fixed_seed), params->fixed_seed);
}

void gui_init(dt_iop_module_t *self) {
  dt_iop_cameranoise_gui_data_t *gui = IOP_GUI_ALLOC(cameranoise);

  gui->camera = dt_bauhaus_combobox_from_params(self, "camera");
  gtk_widget_set_tooltip_text(gui->camera, _("the camera whose noise is added"));
  gsize count;
  for (const FlashgrainCamera *camera = flashgrain_cameras(&count); count--; camera++)
    dt_bauhaus_combobox_add(gui->camera, _(camera->name));

  for (const FlashgrainControl *control = flashgrain_noise_controls(&count); count--; control++) {
    GtkWidget *slider = fg_controls_add_slider(self, control);
    if (control->offset == offsetof(FlashgrainNoiseSettings, iso))
      gui->iso = slider;
  }
  dt_bauhaus_slider_set_digits(gui->iso, 0);
  dt_bauhaus_slider_set_log_curve(gui->iso);

  gui->keep_tones = fg_add_toggle(self, "keep_tones",
                                  _("keep the mean brightness and color, which real noise shifts"));
  gui->noise_only = fg_add_toggle(self, "noise_only", _("output only the noise, around mid gray"));
  GtkWidget *seed = dt_bauhaus_slider_from_params(self, "seed");
  dt_bauhaus_slider_set_soft_max(seed, 100);
  gtk_widget_set_tooltip_text(seed, _("each seed gives a different pattern"));
  gui->fixed_seed =
      fg_add_toggle(self, "fixed_seed",
                    _("use the seed as it is. otherwise each file name gives its own pattern."));

  gui->reference = fg_chooser_new(self, _("match a photo"),
                                  _("measure the noise of another image and add the same.\n"
                                    "drag it here from the filmstrip, or select it there."),
                                  on_reference);
  dt_control_signal_connect(darktable.signals, DT_SIGNAL_SELECTION_CHANGED,
                            G_CALLBACK(suggest_selected), self);
  g_signal_connect_swapped(self->widget, "destroy", G_CALLBACK(stop_suggesting), self);
}
