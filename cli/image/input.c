/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "input.h"

#include "formats.h"

#include <string.h>

static VipsImage *open_file(const char *path, GError **error) {
  if (!check_readable(path, error))
    return NULL;
  if (is_raw_name(path)) {
    fail(error, path, _("This is a raw file: open it in darktable, with Flashgrain's modules"));
    return NULL;
  }
  /* Given a name in place of a source, libvips would read [brackets] in it as options. */
  g_autoptr(VipsSource) source = vips_source_new_from_file(path);
  const char *loader = source ? vips_foreign_find_load_source(source) : NULL;
  vips_error_clear();
  VipsImage *file = NULL;
  if (!loader)
    fail(error, path, _("This is not an image in a format that can be read"));
  else if (vips_call(loader, source, &file, "access", VIPS_ACCESS_SEQUENTIAL, "fail_on",
                     VIPS_FAIL_ON_ERROR, NULL))
    fail_in_vips(error, path, _("The image is damaged or cannot be read"));
  return file;
}

static Model model_of(VipsImage *file) {
  if (file->Type == VIPS_INTERPRETATION_CMYK)
    return MODEL_CMYK;
  return file->Bands < 3 ? MODEL_GREY : MODEL_RGB;
}

static gboolean is_supported(VipsImage *file, const Layout *layout) {
  const gboolean is_plain =
      vips_band_format_isuint(file->BandFmt) || file->BandFmt == VIPS_FORMAT_FLOAT;
  return is_plain && file->Coding == VIPS_CODING_NONE && file->Type != VIPS_INTERPRETATION_LAB &&
         file->Bands >= layout_bands(layout) && layout_bands(layout) <= 4;
}

/* libvips knows best where it has seen the Exif: it turns HEIF files upright itself. */
static int orientation_of(const Input *input) {
  if (vips_image_get_typeof(input->file, VIPS_META_ORIENTATION) ||
      vips_image_get_typeof(input->file, VIPS_META_EXIF_NAME))
    return vips_image_get_orientation(input->file);
  return MAX(input->exif->orientation, 1);
}

static gboolean read_layout(Input *input, GError **error) {
  VipsImage *file = input->file;
  g_autoptr(GError) cause = NULL;
  if (!flashgrain_check_size(file->Xsize, file->Ysize, &cause))
    return fail(error, input->path, "%s", cause->message);
  input->layout = (Layout){
      .width = file->Xsize,
      .height = file->Ysize,
      .orientation = orientation_of(input),
      .depth = (Depth)VIPS_IMAGE_SIZEOF_ELEMENT(file),
      .model = model_of(file),
      .has_alpha = file->Bands > (int)model_of(file) && !input->exif->lacks_alpha,
  };
  return is_supported(file, &input->layout) ||
         fail(error, input->path,
              _("Only CMYK, and grey or RGB with one alpha channel at most, can be read"));
}

static GBytes *implied_profile(const Input *input) {
  VipsBlob *press = NULL;
  if (input->layout.model == MODEL_CMYK && vips_profile_load("cmyk", &press, NULL) == 0) {
    GBytes *icc = g_bytes_new(VIPS_AREA(press)->data, VIPS_AREA(press)->length);
    vips_area_unref(VIPS_AREA(press));
    return icc;
  }
  const gboolean is_adobe_rgb = input->layout.model == MODEL_RGB && input->exif->is_adobe_rgb;
  return is_adobe_rgb ? colour_adobe_rgb_profile() : NULL;
}

static gboolean read_colour(Input *input, GError **error) {
  const void *icc = NULL;
  size_t size = 0;
  if (vips_image_get_typeof(input->file, VIPS_META_ICC_NAME))
    vips_image_get_blob(input->file, VIPS_META_ICC_NAME, &icc, &size);
  input->icc = icc ? g_bytes_new(icc, size) : implied_profile(input);
  input->colour = colour_new(input->icc, input->layout.model);
  return input->colour || fail(error, input->path, _("Its colour profile cannot be used"));
}

static void *copy_field(G_GNUC_UNUSED VipsImage *from, const char *name, GValue *value, void *to) {
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(to), name))
    return NULL;
  if (G_VALUE_HOLDS(value, VIPS_TYPE_BLOB)) {
    /* The WebP loader only lends its blobs, and the file closes before the output is written. */
    size_t size = 0;
    const void *bytes = vips_value_get_blob(value, &size);
    vips_image_set_blob_copy(to, name, bytes, size);
  } else {
    vips_image_set(to, name, value);
  }
  return NULL;
}

static int store_rows(VipsRegion *region, VipsRect *area, void *data) {
  Input *input = data;
  for (int y = area->top; y < VIPS_RECT_BOTTOM(area); y++)
    memcpy(raster_stored_pixel(input->raster, 0, y), VIPS_REGION_ADDR(region, 0, y),
           VIPS_IMAGE_SIZEOF_LINE(region->im));
  raster_mark_filled(input->raster, (FlashgrainRect){0, area->top, area->width, area->height});
  return task_is_ok(input->task) ? 0 : -1;
}

/* Without further channels, and with 32-bit integers as floats. */
static VipsImage *as_in_raster(VipsImage *file, const Layout *layout) {
  g_autoptr(VipsImage) bands = NULL;
  VipsImage *floats = NULL;
  if (vips_extract_band(file, &bands, 0, "n", layout_bands(layout), NULL))
    return NULL;
  if (file->BandFmt != VIPS_FORMAT_UINT)
    return g_steal_pointer(&bands);
  vips_linear1(bands, &floats, 1.0 / G_MAXUINT32, 0, NULL);
  return floats;
}

static gpointer decode(gpointer data) {
  Input *input = data;
  g_autoptr(VipsImage) pixels = as_in_raster(input->file, &input->layout);
  if (!pixels || vips_sink_disc(pixels, store_rows, input)) {
    GError *error = NULL;
    fail_in_vips(&error, input->path, _("The image is cut off or damaged"));
    task_fail(input->task, error);
    raster_abandon(input->raster);
  }
  g_clear_object(&input->file);
  return NULL;
}

static void read_region(const FlashgrainBuffer *region, gpointer data) {
  const Input *input = data;
  const FlashgrainRect rect = region->rect, stored = raster_stored_rect(input->raster, rect);
  const gboolean is_decoded = raster_wait(input->raster, stored.y + stored.height);
  for (int y = 0; y < rect.height; y++) {
    float *row = region->pixels + y * region->stride;
    if (is_decoded) {
      raster_get(input->raster, rect.x, rect.y + y, rect.width, row);
      colour_to_core(input->colour, row, rect.width);
    } else {
      memset(row, 0, sizeof(float) * 4 * rect.width);
    }
  }
}

static gboolean read_header(Input *input, GError **error) {
  input->file = open_file(input->path, error);
  if (!input->file)
    return FALSE;
  input->exif = exif_read(input->path);
  if (!read_layout(input, error) || !read_colour(input, error))
    return FALSE;
  input->metadata = vips_image_new();
  input->metadata->Xres = input->file->Xres;
  input->metadata->Yres = input->file->Yres;
  vips_image_map(input->file, copy_field, input->metadata);
  input->source = (FlashgrainSource){layout_upright_bounds(&input->layout), read_region, input};
  input->raster = raster_new(&input->layout, NULL);
  return input->raster || fail(error, input->path, _("Not enough memory"));
}

Input *input_open(Task *task, const char *path) {
  g_autoptr(Input) input = g_new(Input, 1);
  *input = (Input){.task = task, .path = path};
  GError *error = NULL;
  if (!read_header(input, &error)) {
    task_fail(task, error);
    return NULL;
  }
  if (vips_image_get_n_pages(input->file) > 1)
    report(_("%s: Only the first of its pages or frames is used"), path);
  if (input->file->Bands > layout_bands(&input->layout))
    report(_("%s: Its extra channels are left out"), path);
  input->decoder = task_spawn(task, decode, input);
  if (!input->decoder)
    decode(input);
  return g_steal_pointer(&input);
}

gboolean input_finish(Input *input) {
  g_clear_pointer(&input->decoder, g_thread_join);
  return task_is_ok(input->task);
}

void input_free(Input *input) {
  input_finish(input);
  g_clear_object(&input->file);
  g_clear_object(&input->metadata);
  g_clear_pointer(&input->exif, exif_free);
  g_clear_pointer(&input->icc, g_bytes_unref);
  g_clear_pointer(&input->colour, colour_free);
  g_clear_pointer(&input->raster, raster_free);
  g_free(input);
}
