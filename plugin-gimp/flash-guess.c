/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "flash-guess.h"

#include <math.h>

#include "layers.h"
#include "pixels.h"
#include "translate.h"

#define THUMBNAIL_SIZE 512
#define LARGEST_THUMBNAIL 1024 /* GIMP's limit */
#define MOST_CANDIDATES 12

/* Below this mean difference a layer is a copy of the photo, or its denoised result. */
#define SAME_LIGHT 0.02
#define LIGHT_GRID 16

/* 1 if the layer's name or Exif says that the flash fired, -1 if either says that it did not. */
static int flash_evidence(GimpDrawable *layer) {
  g_autofree char *name = gimp_item_get_name(GIMP_ITEM(layer));
  if (g_regex_match_simple(
          "(no|non|without)[-_ ]?flash|ambient|ohne[-_ ]?blitz|s(ans|in)[-_ ]?flash", name,
          G_REGEX_CASELESS, 0))
    return -1;
  if (g_regex_match_simple("flash|blitz", name, G_REGEX_CASELESS, 0))
    return 1;

  /* Exif belongs to the image, so it describes a layer only where there is no other. */
  g_autoptr(GList) layers = fg_image_layers(fg_image_of(layer));
  g_autofree char *tag =
      layers && !layers->next ? fg_exif_text(fg_image_of(layer), "Exif.Photo.Flash") : NULL;
  if (!tag)
    return 0;
  return g_ascii_strtoll(tag, NULL, 10) & 1 ? 1 : -1;
}

gboolean fg_roles_seem_swapped(GimpDrawable *photo, GimpDrawable *flash) {
  return flash_evidence(photo) > flash_evidence(flash);
}

/* Shrunk as the photo is, and placed in its coordinates. */
static GeglBuffer *thumbnail_of(GimpDrawable *layer, GimpDrawable *photo) {
  double scale = (double)THUMBNAIL_SIZE / MAX(THUMBNAIL_SIZE, MAX(gimp_drawable_get_width(photo),
                                                                  gimp_drawable_get_height(photo)));
  int width = CLAMP(gimp_drawable_get_width(layer) * scale, 1, LARGEST_THUMBNAIL);
  int height = CLAMP(gimp_drawable_get_height(layer) * scale, 1, LARGEST_THUMBNAIL);
  int channels, x, y;
  g_autoptr(GBytes) bytes =
      gimp_drawable_get_thumbnail_data(layer, width, height, &width, &height, &channels);
  if (!bytes)
    return NULL;

  static const char *const FORMATS[] = {"Y' u8", "Y'A u8", "R'G'B' u8", "R'G'B'A u8"};
  const Babl *format = babl_format(FORMATS[channels - 1]);
  GeglBuffer *thumbnail = gegl_buffer_new(GEGL_RECTANGLE(0, 0, width, height), format);
  gegl_buffer_set(thumbnail, NULL, 0, format, g_bytes_get_data(bytes, NULL), GEGL_AUTO_ROWSTRIDE);
  fg_relative_offset(layer, photo, &x, &y);
  return fg_move_pixels(thumbnail, (int)(x * scale), (int)(y * scale));
}

static gboolean same_light(GeglBuffer *photo, GeglBuffer *other) {
  const GeglRectangle *extent = gegl_buffer_get_extent(photo);
  if (!gegl_rectangle_equal(extent, gegl_buffer_get_extent(other)))
    return FALSE;
  double scale = (double)LIGHT_GRID / MAX(extent->width, extent->height);
  GeglRectangle grid = {0, 0, MAX(1, extent->width * scale), MAX(1, extent->height * scale)};
  float first[LIGHT_GRID * LIGHT_GRID * 3], second[G_N_ELEMENTS(first)];
  const Babl *format = babl_format("R'G'B' float");
  gegl_buffer_get(photo, &grid, scale, format, first, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_CLAMP);
  gegl_buffer_get(other, &grid, scale, format, second, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_CLAMP);

  int count = grid.width * grid.height * 3;
  double difference = 0;
  for (int i = 0; i < count; i++)
    difference += fabsf(first[i] - second[i]);
  return difference < SAME_LIGHT * count;
}

static gboolean same_scene(GeglBuffer *photo, GeglBuffer *other) {
  FlashgrainDenoiseSetup setup = flashgrain_denoise_setup_defaults();
  FlashgrainSource first = fg_gegl_source(photo), second = fg_gegl_source(other);
  g_autoptr(FlashgrainDenoisePlan) plan =
      flashgrain_denoise_analyse(&setup, &first, &second, NULL, NULL);
  return plan && !flashgrain_denoise_notice(plan);
}

/* Layers said to be flash frames, then the rest. Those said not to be come last, but stay
 * in: the user may have started from the flash layer. */
static GList *candidates_for(GimpDrawable *photo) {
  g_autoptr(GList) layers = g_list_remove(fg_open_layers(fg_image_of(photo)), photo);
  GList *ranks[3] = {NULL};
  for (GList *link = layers; link; link = link->next) {
    int rank = 1 - flash_evidence(link->data);
    ranks[rank] = g_list_append(ranks[rank], link->data);
  }
  return g_list_concat(ranks[0], g_list_concat(ranks[1], ranks[2]));
}

GimpDrawable *fg_guess_flash_layer(GimpDrawable *photo) {
  g_autoptr(GList) candidates = candidates_for(photo);
  g_autoptr(GeglBuffer) ours = candidates ? thumbnail_of(photo, photo) : NULL;
  int tried = 0;
  for (GList *link = candidates; ours && link && tried++ < MOST_CANDIDATES; link = link->next) {
    g_autoptr(GeglBuffer) theirs = thumbnail_of(link->data, photo);
    if (theirs && !same_light(ours, theirs) && same_scene(ours, theirs))
      return link->data;
  }
  return NULL;
}
