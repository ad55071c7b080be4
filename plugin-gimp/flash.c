/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "flash.h"

#include <string.h>

#include "flash-guess.h"
#include "layers.h"
#include "pixels.h"
#include "procedures.h"

/* Holds a layer's ID, a file's URI or nothing, as a string. */
#define PARASITE_NAME "flashgrain-flash"

void fg_flash_clear(FgFlash *flash) {
  flash->layer = NULL;
  g_clear_object(&flash->file);
}

static GeglBuffer *read_file(GFile *file, GError **error) {
  GimpImage *image = gimp_file_load(GIMP_RUN_NONINTERACTIVE, file);
  if (!image) {
    fg_gimp_failed(error);
    g_prefix_error(error, "%s: ", gimp_file_get_utf8_name(file));
    return NULL;
  }
  gimp_image_undo_disable(image);
  gimp_image_policy_rotate(image, FALSE);
  g_autofree GimpLayer **layers = gimp_image_get_layers(image);
  GimpLayer *picture =
      layers[0] && !layers[1] ? layers[0] : gimp_layer_new_from_visible(image, image, NULL);
  GeglBuffer *pixels = fg_copy_pixels(GIMP_DRAWABLE(picture), NULL);
  gimp_image_delete(image);
  return pixels;
}

gboolean fg_flash_read(const FgFlash *flash, GimpDrawable *photo, GeglBuffer **pixels,
                       GError **error) {
  *pixels = NULL;
  if (!flash->layer)
    return !flash->file || (*pixels = read_file(flash->file, error));
  if (flash->layer == photo)
    return fg_refuse(error, _("“%s” cannot be its own flash frame."), photo);
  if (!fg_check_exists(flash->layer, error))
    return FALSE;
  int x, y;
  fg_relative_offset(flash->layer, photo, &x, &y);
  *pixels = fg_move_pixels(fg_copy_pixels(flash->layer, NULL), x, y);
  return TRUE;
}

void fg_flash_remember(const FgFlash *flash, GimpDrawable *photo) {
  g_autofree char *text = NULL;
  if (flash->layer)
    text = g_strdup_printf("%d", gimp_item_get_id(GIMP_ITEM(flash->layer)));
  else
    text = flash->file ? g_file_get_uri(flash->file) : g_strdup("");
  GimpParasite *parasite = gimp_parasite_new(PARASITE_NAME, 0, strlen(text) + 1, text);
  gimp_item_attach_parasite(GIMP_ITEM(photo), parasite);
  gimp_parasite_free(parasite);
}

static char *recall(GimpDrawable *photo) {
  GimpParasite *parasite = gimp_item_get_parasite(GIMP_ITEM(photo), PARASITE_NAME);
  if (!parasite)
    return NULL;
  guint32 size;
  const char *data = gimp_parasite_get_data(parasite, &size);
  char *text = g_strndup(data, size);
  gimp_parasite_free(parasite);
  return text;
}

FgFlash fg_flash_suggest(GimpDrawable *photo) {
  g_autofree char *text = recall(photo);
  if (text && !g_ascii_isdigit(*text))
    return (FgFlash){.file = *text ? g_file_new_for_uri(text) : NULL};

  GimpDrawable *layer = text ? gimp_drawable_get_by_id((int)g_ascii_strtoll(text, NULL, 10)) : NULL;
  return (FgFlash){.layer =
                       layer && fg_check_exists(layer, NULL) ? layer : fg_guess_flash_layer(photo)};
}
