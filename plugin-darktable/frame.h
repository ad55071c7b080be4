/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Reads any image of the library in float, whole and at full size, as it arrives at this module.
 *
 * It runs that image's pipe on the calling thread with the module forced on. There the module
 * hands over its input and does nothing else. */

#ifndef FG_FRAME_H
#define FG_FRAME_H

#include "pixels.h"

/* The pixels last until it returns. */
typedef gboolean (*FgFrameFunc)(FgPixels *pixels, const dt_image_t *image, gpointer data,
                                GError **error);

/* G_FILE_ERROR_IO means that darktable could not read the image. */
gboolean fg_frame_read(dt_imgid_t image, const char *operation, FgFrameFunc use, gpointer data,
                       GError **error);

/* process() starts with this, and goes on only if it returns FALSE. It also turns away the
 * undemosaiced input of a misplaced module. */
gboolean fg_frame_intercept(const dt_dev_pixelpipe_iop_t *piece, const void *input, void *output,
                            const dt_iop_roi_t *roi_in, const dt_iop_roi_t *roi_out);

#endif
