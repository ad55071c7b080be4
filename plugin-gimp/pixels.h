/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Between GIMP's drawables and the core.
 *
 * A drawable's own buffer fetches tiles over the plug-in's one pipe to GIMP, which
 * only the main thread may use. So the core's threads work on local copies. */

#ifndef FG_GIMP_PIXELS_H
#define FG_GIMP_PIXELS_H

#include <libgimp/gimp.h>

#include "flashgrain.h"

/* A local copy of a region of the drawable, or of all of it for NULL. */
GeglBuffer *fg_copy_pixels(GimpDrawable *drawable, const GeglRectangle *region);

/* The same for the selection, in the drawable's coordinates. NULL if nothing is selected. */
GeglBuffer *fg_copy_selection(GimpDrawable *drawable, const GeglRectangle *region);

/* A view that shows the buffer's pixel (0, 0) at (x, y). It takes over the buffer. */
GeglBuffer *fg_move_pixels(GeglBuffer *buffer, int x, int y);

/* The selection's bounds on the drawable, or the whole drawable. Fails where the two do not meet.
 */
gboolean fg_selected_region(GimpDrawable *drawable, GeglRectangle *region, GError **error);

/* Both borrow the buffer and cover its extent. */
FlashgrainSource fg_gegl_source(GeglBuffer *buffer);
FlashgrainSink fg_gegl_sink(GeglBuffer *buffer);

/* GIMP's thread count, and the part of its progress bar from start to end. */
typedef struct {
  double start, end;
} FgProgressSpan;

FlashgrainRun fg_run_with_progress(const FgProgressSpan *span);

#endif
