/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "encode.h"

#include <string.h>
#include <unistd.h>

/* Classic TIFF counts bytes in 32 bits. This leaves room for metadata. */
#define MAX_TIFF_BYTES 4000000000

static int supply_rows(VipsRegion *region, G_GNUC_UNUSED void *sequence, void *raster,
                       G_GNUC_UNUSED void *unused, G_GNUC_UNUSED gboolean *stop) {
  const VipsRect *area = &region->valid;
  if (!raster_wait(raster, VIPS_RECT_BOTTOM(area)))
    return -1;
  for (int y = area->top; y < VIPS_RECT_BOTTOM(area); y++)
    memcpy(VIPS_REGION_ADDR(region, area->left, y), raster_stored_pixel(raster, area->left, y),
           VIPS_REGION_SIZEOF_LINE(region));
  return 0;
}

static VipsInterpretation interpretation_of(const Layout *layout) {
  if (layout->model == MODEL_CMYK)
    return VIPS_INTERPRETATION_CMYK;
  if (layout->model == MODEL_GREY)
    return layout->depth == DEPTH_16 ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
  return layout->depth == DEPTH_16 ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
}

static VipsBandFormat band_format_of(Depth depth) {
  if (depth == DEPTH_FLOAT)
    return VIPS_FORMAT_FLOAT;
  return depth == DEPTH_16 ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR;
}

/* Takes the bytes, which may be NULL. */
static void set_blob(VipsImage *image, const char *name, GBytes *bytes) {
  if (bytes)
    vips_image_set_blob_copy(image, name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  g_bytes_unref(bytes);
}

static void set_metadata(const Output *output, VipsImage *image) {
  /* libvips would store the pixels as the input did. */
  static const char *const stale[] = {"palette",         "palette-bit-depth",   "bits-per-sample",
                                      VIPS_META_N_PAGES, VIPS_META_PAGE_HEIGHT, "delay"};
  for (gsize i = 0; i < G_N_ELEMENTS(stale); i++)
    vips_image_remove(image, stale[i]);

  const Input *input = output->input;
  if (input->exif->describes_photo && !output->format->exiv2_writes_exif &&
      !vips_image_get_typeof(image, VIPS_META_EXIF_NAME))
    set_blob(image, VIPS_META_EXIF_NAME, exif_block(input->path, output->layout.orientation));
  vips_image_set_int(image, VIPS_META_ORIENTATION, output->layout.orientation);
  if (output->srgb)
    vips_image_remove(image, VIPS_META_ICC_NAME);
  else if (input->icc &&
           (input->layout.model == MODEL_RGB && output->format != format_of(input->path)))
    /* Other formats' readers do not look for Adobe RGB in Exif. */
    set_blob(image, VIPS_META_ICC_NAME, g_bytes_ref(input->icc));
}

static VipsImage *image_of(const Output *output) {
  const Layout *layout = &output->layout;
  VipsImage *metadata = output->input->metadata;
  g_autoptr(VipsImage) image = vips_image_new();
  if (vips_image_pipelinev(image, VIPS_DEMAND_STYLE_THINSTRIP, metadata, NULL))
    return NULL;
  vips_image_init_fields(image, layout->width, layout->height, layout_bands(layout),
                         band_format_of(layout->depth), VIPS_CODING_NONE, interpretation_of(layout),
                         metadata->Xres, metadata->Yres);
  set_metadata(output, image);
  if (vips_image_generate(image, NULL, supply_rows, NULL, output->raster, NULL))
    return NULL;
  return g_steal_pointer(&image);
}

static char *options_for(const Output *output, VipsImage *image) {
  const Format *format = output->format;
  const OutputSettings *settings = &output->settings;
  GString *options = g_string_new(format->options);
  if (g_str_has_prefix(format->saver, "jpeg")) {
    const int matching = jpeg_quality_of(output->input->path);
    const int automatic = MAX(matching, settings->least_jpeg_quality);
    g_string_append_printf(options, ",Q=%d",
                           settings->jpeg_quality ? settings->jpeg_quality : automatic);
  }
  if (g_str_has_prefix(format->saver, "heif"))
    g_string_append_printf(options, ",bitdepth=%d", output->layout.depth == DEPTH_8 ? 8 : 12);
  if (g_str_has_prefix(format->saver, "tiff") && VIPS_IMAGE_SIZEOF_IMAGE(image) > MAX_TIFF_BYTES)
    g_string_append(options, ",bigtiff=true");
  return g_string_free(options, FALSE);
}

/* Some of libvips' savers overlook a failed write, so the writing is done here. */
typedef struct {
  NewFile *file;
  GError *error;
} Destination;

static gint64 on_write(G_GNUC_UNUSED VipsTargetCustom *target, const void *data, gint64 size,
                       Destination *to) {
  return !to->error && new_file_write(to->file, data, size, &to->error) ? size : -1;
}

static gint64 on_read(G_GNUC_UNUSED VipsTargetCustom *target, void *data, gint64 size,
                      const Destination *to) {
  return read(to->file->descriptor, data, size);
}

static gint64 on_seek(G_GNUC_UNUSED VipsTargetCustom *target, gint64 offset, int whence,
                      const Destination *to) {
  return lseek(to->file->descriptor, offset, whence);
}

static gboolean save(const Output *output, Destination *destination) {
  g_autoptr(VipsImage) image = image_of(output);
  if (!image)
    return FALSE;
  g_autoptr(VipsTarget) target = VIPS_TARGET(vips_target_custom_new());
  g_signal_connect(target, "write", G_CALLBACK(on_write), destination);
  g_signal_connect(target, "read", G_CALLBACK(on_read), destination);
  g_signal_connect(target, "seek", G_CALLBACK(on_seek), destination);
  g_autofree char *options = options_for(output, image);
  g_autoptr(VipsOperation) saver = vips_operation_new(output->format->saver);
  if (!saver || vips_object_set_from_string(VIPS_OBJECT(saver), options))
    return FALSE;
  g_object_set(saver, "in", image, "target", target, NULL);
  return vips_object_build(VIPS_OBJECT(saver)) == 0;
}

gboolean encode(const Output *output, GError **error) {
  Destination destination = {output->file, NULL};
  const gboolean saved = save(output, &destination);
  if (!destination.error)
    return saved || fail_in_vips(error, output->file->name, _("Cannot write the image"));
  g_propagate_error(error, destination.error);
  return FALSE;
}
