/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "denoise-dialog.h"

#include "flash-guess.h"
#include "layer-combo.h"
#include "layers.h"
#include "pixels.h"
#include "preview.h"

/* Entries of the flash menu beside the layers, whose IDs are positive. */
enum { NO_FLASH = -1, FLASH_FILE = -2, CHOOSE_FILE = -3 };

typedef struct {
  GimpDrawable *photo;
  FgFlash *flash;
  GeglBuffer *photo_pixels;
  gboolean photo_has_filters;
  char *warning; /* about the choice of flash frame; it outranks the preview's message */
  FgPreview *preview;
  FgComparison *view;
  GtkWidget *window, *photo_name, *flash_menu, *swap, *spinner, *message;
} Dialog;

static void show_status(gboolean busy, const char *message, gpointer data) {
  Dialog *dialog = data;
  g_object_set(dialog->spinner, "active", busy, NULL);
  if (!message && dialog->photo_has_filters)
    message = _("The layer's editable filters are not shown here, and stay on top of the result.");
  gtk_label_set_text(GTK_LABEL(dialog->message), dialog->warning ? dialog->warning : message);
}

/* ---- The two frames ---- */

static void load_photo(Dialog *dialog) {
  g_autofree char *name = gimp_item_get_name(GIMP_ITEM(dialog->photo));
  gtk_label_set_text(GTK_LABEL(dialog->photo_name), name);
  g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters(dialog->photo);
  dialog->photo_has_filters = filters && filters[0];
  g_clear_object(&dialog->photo_pixels);
  dialog->photo_pixels = fg_copy_pixels(dialog->photo, NULL);

  GeglRectangle focus;
  if (!fg_selected_region(dialog->photo, &focus, NULL))
    focus = *gegl_buffer_get_extent(dialog->photo_pixels);
  g_autoptr(GeglBuffer) selection = fg_copy_selection(dialog->photo, &focus);
  fg_comparison_set_picture(dialog->view, dialog->photo_pixels, selection, &focus);
}

static gboolean can_swap(const Dialog *dialog) {
  GimpDrawable *layer = dialog->flash->layer;
  return layer && GIMP_IS_LAYER(layer) && !gimp_item_is_group(GIMP_ITEM(layer)) &&
         fg_image_of(layer) == fg_image_of(dialog->photo);
}

static void load_flash(Dialog *dialog) {
  g_autoptr(GeglBuffer) pixels = NULL;
  g_autoptr(GError) error = NULL;
  gboolean read = fg_flash_read(dialog->flash, dialog->photo, &pixels, &error);
  g_clear_pointer(&dialog->warning, g_free);
  if (!read)
    dialog->warning = g_strdup(error->message);
  else if (dialog->flash->layer && fg_roles_seem_swapped(dialog->photo, dialog->flash->layer))
    dialog->warning = g_strdup(_("The photo seems to be the flash shot of the two."));

  gtk_dialog_set_response_sensitive(GTK_DIALOG(dialog->window), GTK_RESPONSE_OK, read);
  gtk_widget_set_sensitive(dialog->swap, read && can_swap(dialog));
  fg_preview_set_frames(dialog->preview, dialog->photo_pixels, pixels);
}

/* ---- The flash menu ---- */

static void on_flash_chosen(Dialog *dialog);

/* The menu has an entry for a file only while that file is the choice. */
static void show_choice(Dialog *dialog) {
  GimpIntComboBox *menu = GIMP_INT_COMBO_BOX(dialog->flash_menu);
  GtkTreeModel *model = gtk_combo_box_get_model(GTK_COMBO_BOX(menu));
  g_signal_handlers_block_by_func(menu, on_flash_chosen, dialog);
  GtkTreeIter old_file;
  if (gimp_int_store_lookup_by_value(model, FLASH_FILE, &old_file))
    gtk_list_store_remove(GTK_LIST_STORE(model), &old_file);

  int value = NO_FLASH;
  if (dialog->flash->layer) {
    value = gimp_item_get_id(GIMP_ITEM(dialog->flash->layer));
  } else if (dialog->flash->file) {
    value = FLASH_FILE;
    g_autofree char *name = g_path_get_basename(gimp_file_get_utf8_name(dialog->flash->file));
    gimp_int_combo_box_append(menu, GIMP_INT_STORE_VALUE, value, GIMP_INT_STORE_LABEL, name, -1);
  }
  gimp_int_combo_box_set_active(menu, value);
  g_signal_handlers_unblock_by_func(menu, on_flash_chosen, dialog);
}

/* NULL if the user cancels. */
static GFile *ask_for_file(Dialog *dialog) {
  g_autoptr(GtkFileChooserNative) native =
      gtk_file_chooser_native_new(_("Choose the Flash Photo"), GTK_WINDOW(dialog->window),
                                  GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
  g_autoptr(GFile) photo_file = gimp_image_get_file(fg_image_of(dialog->photo));
  g_autoptr(GFile) folder = photo_file ? g_file_get_parent(photo_file) : NULL;
  if (folder)
    gtk_file_chooser_set_current_folder_file(GTK_FILE_CHOOSER(native), folder, NULL);
  if (gtk_native_dialog_run(GTK_NATIVE_DIALOG(native)) != GTK_RESPONSE_ACCEPT)
    return NULL;
  return gtk_file_chooser_get_file(GTK_FILE_CHOOSER(native));
}

static void on_flash_chosen(Dialog *dialog) {
  int value = NO_FLASH;
  gimp_int_combo_box_get_active(GIMP_INT_COMBO_BOX(dialog->flash_menu), &value);
  FgFlash choice = {fg_layer_combo_get(dialog->flash_menu),
                    value == CHOOSE_FILE ? ask_for_file(dialog) : NULL};
  if (value != CHOOSE_FILE || choice.file) {
    fg_flash_clear(dialog->flash);
    *dialog->flash = choice;
    load_flash(dialog);
  }
  show_choice(dialog);
}

static void on_swap(Dialog *dialog) {
  GimpDrawable *photo = dialog->photo;
  if (fg_check_exists(dialog->flash->layer, NULL)) {
    dialog->photo = dialog->flash->layer;
    dialog->flash->layer = photo;
    load_photo(dialog);
  }
  load_flash(dialog);
  show_choice(dialog);
}

/* ---- Layout ---- */

static GtkWidget *new_box(GtkOrientation orientation, int spacing, GtkWidget *const *children) {
  GtkWidget *box = gtk_box_new(orientation, spacing);
  for (; *children; children++)
    gtk_container_add(GTK_CONTAINER(box), *children);
  return box;
}

static GtkWidget *new_frames_grid(Dialog *dialog) {
  dialog->photo_name =
      g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  dialog->swap = gtk_button_new_with_mnemonic(_("S_wap"));
  gimp_help_set_help_data(dialog->swap, _("Denoise the other layer, guided by this one"), NULL);
  g_signal_connect_swapped(dialog->swap, "clicked", G_CALLBACK(on_swap), dialog);

  dialog->flash_menu = fg_layer_combo_new(fg_image_of(dialog->photo));
  GimpIntComboBox *menu = GIMP_INT_COMBO_BOX(dialog->flash_menu);
  gimp_int_combo_box_prepend(menu, GIMP_INT_STORE_VALUE, NO_FLASH, GIMP_INT_STORE_LABEL,
                             _("None: denoise the photo alone"), -1);
  gimp_int_combo_box_append(menu, GIMP_INT_STORE_VALUE, CHOOSE_FILE, GIMP_INT_STORE_LABEL,
                            _("Choose a file…"), -1);
  gimp_help_set_help_data(dialog->flash_menu, _("The same scene, shot with flash"), NULL);
  g_signal_connect_swapped(menu, "changed", G_CALLBACK(on_flash_chosen), dialog);

  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 6, "row-spacing", 4, NULL);
  gimp_grid_attach_aligned(grid, 0, 0, _("Photo:"), 0, 0.5f, dialog->photo_name, 1);
  gtk_grid_attach(grid, dialog->swap, 2, 0, 1, 1);
  gimp_grid_attach_aligned(grid, 0, 1, _("_Flash:"), 0, 0.5f, dialog->flash_menu, 2);
  gtk_widget_set_hexpand(dialog->photo_name, TRUE);
  return GTK_WIDGET(grid);
}

static GtkWidget *new_sliders(GObject *config) {
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 4);
  gsize count;
  const FlashgrainControl *controls = flashgrain_denoise_controls(&count);
  for (gsize i = 0; i < count; i++)
    gtk_container_add(GTK_CONTAINER(box),
                      gimp_prop_spin_scale_new(config, controls[i].name, 0.01, 0.1, 2));
  return box;
}

static GtkWidget *new_content(Dialog *dialog, GObject *config) {
  GtkWidget *new_layer = gimp_prop_check_button_new(config, "new-layer", NULL);
  gtk_widget_set_sensitive(new_layer, GIMP_IS_LAYER(dialog->photo));
  GtkWidget *choices = new_box(
      GTK_ORIENTATION_VERTICAL, 4,
      (GtkWidget *[]){new_frames_grid(dialog), gimp_prop_check_button_new(config, "align", NULL),
                      gimp_prop_check_button_new(config, "show-trust", NULL), new_layer, NULL});
  GtkWidget *settings =
      new_box(GTK_ORIENTATION_HORIZONTAL, 12, (GtkWidget *[]){choices, new_sliders(config), NULL});
  gtk_box_set_homogeneous(GTK_BOX(settings), TRUE);

  dialog->spinner = gtk_spinner_new();
  dialog->message = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "max-width-chars", 1,
                                 "hexpand", TRUE, NULL);
  gimp_label_set_attributes(GTK_LABEL(dialog->message), PANGO_ATTR_WEIGHT, PANGO_WEIGHT_BOLD, -1);
  GtkWidget *status = new_box(GTK_ORIENTATION_HORIZONTAL, 6,
                              (GtkWidget *[]){dialog->message, dialog->spinner, NULL});

  dialog->view = fg_comparison_new();
  GtkWidget *controls =
      new_box(GTK_ORIENTATION_HORIZONTAL, 12,
              (GtkWidget *[]){fg_comparison_get_map(dialog->view), settings, NULL});
  return new_box(GTK_ORIENTATION_VERTICAL, 6,
                 (GtkWidget *[]){GTK_WIDGET(dialog->view), status, controls, NULL});
}

gboolean fg_denoise_dialog_run(const FgCall *call, GimpDrawable **photo, FgFlash *flash) {
  gimp_ui_init("flashgrain");
  Dialog dialog = {.photo = *photo, .flash = flash};
  dialog.window =
      gimp_procedure_dialog_new(call->procedure, call->config, _("Flash-Guided Denoise"));
  GtkWidget *content = new_content(&dialog, G_OBJECT(call->config));
  gtk_box_pack_start(GTK_BOX(gtk_dialog_get_content_area(GTK_DIALOG(dialog.window))), content, TRUE,
                     TRUE, 6);
  gtk_widget_show_all(content);

  dialog.preview = fg_preview_new(dialog.view, call->config, show_status, &dialog);
  load_photo(&dialog);
  load_flash(&dialog);
  show_choice(&dialog);
  gboolean confirmed = gimp_procedure_dialog_run(GIMP_PROCEDURE_DIALOG(dialog.window));

  fg_preview_free(dialog.preview);
  gtk_widget_destroy(dialog.window);
  gdk_display_flush(gdk_display_get_default());
  g_object_unref(dialog.photo_pixels);
  g_free(dialog.warning);
  *photo = dialog.photo;
  return confirmed;
}
