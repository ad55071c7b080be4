/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "chooser.h"

#include "gui/drag_and_drop.h"
#include "library.h"

struct FgChooser {
  dt_iop_module_t *module;
  const char *title;
  FgChosenFunc chosen;
  dt_imgid_t suggested;
  GtkWidget *name, *remove, *suggestion;
};

static void choose(FgChooser *chooser, dt_imgid_t image) {
  if (!dt_is_valid_imgid(image))
    dt_control_log("%s", _("darktable cannot read the image"));
  else if (image == chooser->module->dev->image_storage.id)
    dt_control_log("%s", _("choose another image than the one you are editing"));
  else
    chooser->chosen(chooser->module, image);
}

static void on_drop(GtkWidget *widget, GdkDragContext *context, int x, int y,
                    GtkSelectionData *dropped, guint kind, guint time, FgChooser *chooser) {
  if (gtk_selection_data_get_length(dropped) >= (int)sizeof(dt_imgid_t))
    choose(chooser, *(const dt_imgid_t *)gtk_selection_data_get_data(dropped));
}

static void on_pick(FgChooser *chooser) {
  g_autoptr(GtkFileChooserNative) dialog =
      gtk_file_chooser_native_new(chooser->title, GTK_WINDOW(dt_ui_main_window(darktable.gui->ui)),
                                  GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
  g_autofree char *photo = fg_library_path(chooser->module->dev->image_storage.id);
  g_autofree char *folder = g_path_get_dirname(photo);
  gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(dialog), folder);
  if (gtk_native_dialog_run(GTK_NATIVE_DIALOG(dialog)) != GTK_RESPONSE_ACCEPT)
    return;
  g_autofree char *path = gtk_file_chooser_get_filename(GTK_FILE_CHOOSER(dialog));
  choose(chooser, path ? fg_library_image(path) : NO_IMGID);
}

static void on_remove(FgChooser *chooser) {
  chooser->chosen(chooser->module, NO_IMGID);
}

static void on_accept(FgChooser *chooser) {
  if (dt_is_valid_imgid(chooser->suggested))
    choose(chooser, chooser->suggested);
}

/* action is the button's name in shortcuts and scripts. */
static GtkWidget *wire_button(FgChooser *chooser, GtkWidget *button, const char *action,
                              const char *tooltip, void (*clicked)(FgChooser *)) {
  gtk_widget_set_tooltip_text(button, tooltip);
  g_signal_connect_swapped(button, "clicked", G_CALLBACK(clicked), chooser);
  dt_action_define_iop(chooser->module, NULL, action, button, &dt_action_def_button);
  return button;
}

FgChooser *fg_chooser_new(dt_iop_module_t *self, const char *title, const char *tooltip,
                          FgChosenFunc chosen) {
  FgChooser *chooser = g_new(FgChooser, 1);
  *chooser = (FgChooser){.module = self, .title = title, .chosen = chosen, .suggested = NO_IMGID};
  g_object_set_data_full(G_OBJECT(self->widget), "flashgrain-chooser", chooser, g_free);

  chooser->name = gtk_label_new(NULL);
  gtk_label_set_ellipsize(GTK_LABEL(chooser->name), PANGO_ELLIPSIZE_MIDDLE);
  gtk_label_set_xalign(GTK_LABEL(chooser->name), 0);
  gtk_widget_set_tooltip_text(chooser->name, tooltip);
  GtkWidget *pick = wire_button(chooser, dtgtk_button_new(dtgtk_cairo_paint_directory, 0, NULL),
                                "pick file", _("pick a file"), on_pick);
  chooser->remove = wire_button(chooser, dtgtk_button_new(dtgtk_cairo_paint_remove, 0, NULL),
                                "remove image", _("stop using this image"), on_remove);
  chooser->suggestion =
      wire_button(chooser, gtk_button_new_with_label(""), "use suggestion", tooltip, on_accept);
  gtk_label_set_ellipsize(GTK_LABEL(gtk_bin_get_child(GTK_BIN(chooser->suggestion))),
                          PANGO_ELLIPSIZE_MIDDLE);
  gtk_widget_set_no_show_all(chooser->suggestion, TRUE);

  GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
  gtk_box_pack_start(GTK_BOX(row), chooser->name, TRUE, TRUE, 0);
  gtk_container_add(GTK_CONTAINER(row), pick);
  gtk_container_add(GTK_CONTAINER(row), chooser->remove);
  gtk_container_add(GTK_CONTAINER(self->widget), dt_ui_section_label_new(title));
  gtk_container_add(GTK_CONTAINER(self->widget), row);
  gtk_container_add(GTK_CONTAINER(self->widget), chooser->suggestion);

  gtk_drag_dest_set(self->widget, GTK_DEST_DEFAULT_ALL, target_list_internal,
                    (int)n_targets_internal, GDK_ACTION_MOVE);
  g_signal_connect(self->widget, "drag-data-received", G_CALLBACK(on_drop), chooser);
  return chooser;
}

void fg_chooser_show(FgChooser *chooser, const char *file) {
  g_autofree char *name = g_filename_display_basename(file);
  gtk_label_set_text(GTK_LABEL(chooser->name), *file ? name : _("drop an image here"));
  gtk_widget_set_sensitive(chooser->remove, *file != '\0');
}

void fg_chooser_suggest(FgChooser *chooser, dt_imgid_t image) {
  chooser->suggested = image;
  gtk_widget_set_visible(chooser->suggestion, dt_is_valid_imgid(image));
  if (!dt_is_valid_imgid(image))
    return;
  g_autofree char *path = fg_library_path(image);
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *text = g_strdup_printf(_("use %s"), name);
  gtk_label_set_text(GTK_LABEL(gtk_bin_get_child(GTK_BIN(chooser->suggestion))), text);
}
