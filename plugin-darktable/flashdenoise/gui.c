/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "gui.h"

#include "choice.h"
#include "module.h"

static void on_flash(dt_iop_module_t *self, dt_imgid_t image) {
  dt_iop_flashdenoise_gui_data_t *gui = self->gui_data;
  fg_choice_set(self->params, &self->dev->image_storage, image);
  g_atomic_pointer_set(&gui->notice, NULL);
  dt_dev_add_history_item(self->dev, self, TRUE);
  dt_iop_gui_update(self);
}

static void on_trust(GtkToggleButton *button, dt_iop_module_t *self) {
  dt_iop_flashdenoise_gui_data_t *gui = self->gui_data;
  g_atomic_int_set(&gui->show_trust, gtk_toggle_button_get_active(button));
  if (gui->show_trust)
    dt_iop_request_focus(self);
  dt_iop_refresh_center(self);
}

/* It reads the Exif of several files, so it waits until the controls are on screen. */
static void suggest(dt_iop_module_t *self) {
  const dt_iop_flashdenoise_gui_data_t *gui = self->gui_data;
  const FgDenoiseParams *params = self->params;
  const dt_image_t *photo = &self->dev->image_storage;
  if (!gtk_widget_get_mapped(self->widget))
    return;
  gboolean needs_one = !params->flash_file[0] || fg_choice_problem(params, photo);
  fg_chooser_suggest(gui->flash, needs_one ? fg_choice_suggest(photo) : NO_IMGID);
}

void gui_update(dt_iop_module_t *self) {
  dt_iop_flashdenoise_gui_data_t *gui = self->gui_data;
  const FgDenoiseParams *params = self->params;
  g_autofree char *path = fg_choice_path(params, &self->dev->image_storage);
  fg_chooser_show(gui->flash, path ? path : "");
  gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(gui->align), params->align);
  suggest(self);

  const char *trouble = NULL;
  if (path && self->enabled) {
    trouble = fg_choice_problem(params, &self->dev->image_storage);
    trouble = trouble ? trouble : g_atomic_pointer_get(&gui->notice);
  }
  if (trouble)
    dt_iop_set_module_trouble_message(self, trouble, trouble, NULL);
}

void gui_focus(dt_iop_module_t *self, gboolean in) {
  const dt_iop_flashdenoise_gui_data_t *gui = self->gui_data;
  if (!in)
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(gui->trust), FALSE);
}

void change_image(dt_iop_module_t *self) {
  dt_iop_flashdenoise_gui_data_t *gui = self->gui_data;
  g_atomic_pointer_set(&gui->notice, NULL);
  fg_chooser_suggest(gui->flash, NO_IMGID);
}

void gui_init(dt_iop_module_t *self) {
  dt_iop_flashdenoise_gui_data_t *gui = IOP_GUI_ALLOC(flashdenoise);

  gsize count;
  for (const FlashgrainControl *control = flashgrain_denoise_controls(&count); count--; control++)
    fg_controls_add_slider(self, control);

  gui->flash = fg_chooser_new(self, _("flash frame"),
                              _("the same scene shot with flash, which guides the denoising.\n"
                                "drag it here from the filmstrip."),
                              on_flash);
  g_signal_connect_swapped(self->widget, "map", G_CALLBACK(suggest), self);
  gui->align = fg_add_toggle(self, "align", _("correct for movement between the two shots"));

  gui->trust = gtk_check_button_new_with_label(_("show where the flash is used"));
  gtk_label_set_ellipsize(GTK_LABEL(gtk_bin_get_child(GTK_BIN(gui->trust))), PANGO_ELLIPSIZE_END);
  gtk_widget_set_tooltip_text(gui->trust,
                              _("white where the flash frame is trusted, black where it is not"));
  g_signal_connect(gui->trust, "toggled", G_CALLBACK(on_trust), self);
  dt_action_define_iop(self, NULL, "show trust", gui->trust, &dt_action_def_toggle);
  gtk_container_add(GTK_CONTAINER(self->widget), gui->trust);
}
