/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "frame.h"

#include "imageio/imageio_common.h"
#include "imageio/imageio_module.h"

typedef struct {
  FgFrameFunc use;
  gpointer data;
  GError **error;
  gboolean arrived, succeeded;
} Request;

static _Thread_local Request *request;

void commit_params(dt_iop_module_t *self, dt_iop_params_t *params, dt_dev_pixelpipe_t *pipe,
                   dt_dev_pixelpipe_iop_t *piece) {
  memcpy(piece->data, params, self->params_size);
  if (request) {
    piece->enabled = TRUE;
    piece->process_tiling_ready = FALSE;
  }
}

gboolean fg_frame_intercept(const dt_dev_pixelpipe_iop_t *piece, const void *input, void *output,
                            const dt_iop_roi_t *roi_in, const dt_iop_roi_t *roi_out) {
  if (!dt_iop_have_required_input_format(4, piece->module, piece->colors, input, output, roi_in,
                                         roi_out))
    return TRUE;
  if (!request)
    return FALSE;
  if (!request->arrived) {
    request->arrived = TRUE;
    FgPixels pixels = fg_pixels(piece, input, roi_in);
    request->succeeded = request->use(&pixels, &piece->pipe->image, request->data, request->error);
  }
  return TRUE;
}

/* An export format that wants floats and writes nothing. */

static const char *format_mime(dt_imageio_module_data_t *data) {
  return "memory";
}

static int format_bits(dt_imageio_module_data_t *data) {
  return 32;
}

static int format_levels(dt_imageio_module_data_t *data) {
  return IMAGEIO_RGB | IMAGEIO_FLOAT;
}

static int format_write(dt_imageio_module_data_t *data, const char *file, const void *pixels,
                        dt_colorspaces_color_profile_type_t profile_type, const char *profile_file,
                        void *exif, int exif_size, dt_imgid_t image, int number, int total,
                        dt_dev_pixelpipe_t *pipe, const gboolean export_masks) {
  return 0;
}

gboolean fg_frame_read(dt_imgid_t image, const char *operation, FgFrameFunc use, gpointer data,
                       GError **error) {
  dt_imageio_module_format_t format = {.mime = format_mime,
                                       .bpp = format_bits,
                                       .levels = format_levels,
                                       .write_image = format_write};
  dt_imageio_module_data_t full_size = {0};
  g_autofree char *stop_after = g_strconcat("pre:", operation, NULL);
  Request this_request = {.use = use, .data = data, .error = error};

  request = &this_request;
  dt_imageio_export_with_flags(image, "", &format, &full_size, /* ignore Exif */ TRUE, FALSE, FALSE,
                               FALSE, FALSE,
#if FG_DARKTABLE_RELEASE >= 502
                               /* scale */ 1.0,
#endif
                               FALSE, stop_after, FALSE, FALSE, DT_COLORSPACE_NONE, NULL,
                               DT_INTENT_LAST, NULL, NULL, 1, 1, NULL, /* whole history */ -1);
  request = NULL;

  if (!this_request.arrived)
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_IO, _("darktable cannot read the image"));
  return this_request.succeeded;
}
