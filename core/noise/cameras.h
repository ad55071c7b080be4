/* SPDX-License-Identifier: LGPL-3.0-or-later */

#ifndef FG_NOISE_CAMERAS_H
#define FG_NOISE_CAMERAS_H

#include "flashgrain.h"

/* The cameras that models are trained on, which come first in flashgrain_cameras(). */
#define FG_PHONES 5

/* The phone that stands for this camera, and the ISO at which it is as noisy. */
gboolean fg_camera_resolve(const char *id, int *phone, double *iso, GError **error);

#endif
