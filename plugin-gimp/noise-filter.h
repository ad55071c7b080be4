/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Puts the camera noise operation on a layer as an editable filter. */

#ifndef FG_GIMP_NOISE_FILTER_H
#define FG_GIMP_NOISE_FILTER_H

#include <libgimp/gimp.h>

/* Fails for a mask or a channel, which GIMP gives no editable filters. */
gboolean fg_check_takes_filters(GimpDrawable *drawable, GError **error);

/* The selection limits the filter. Its properties follow as for g_object_set(). */
gboolean fg_add_noise_filter(GimpDrawable *layer, const char *name, GError **error,
                             const char *first_property, ...) G_GNUC_NULL_TERMINATED;

#endif
