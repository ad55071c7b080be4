/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* A look as text: a key file that a person can read and edit. */

#ifndef FG_NOISE_PROFILE_H
#define FG_NOISE_PROFILE_H

#include "noise/flow.h"

/* The limits of a profile's numbers. */
#define FG_PROFILE_LEAST_LOG_VARIANCE (-30)
#define FG_PROFILE_MOST_LOG_VARIANCE 0
#define FG_PROFILE_LOG_GAIN 5
#define FG_PROFILE_TAP 2

gboolean fg_profile_read(const char *text, FgLook *look, GError **error);
char *fg_profile_write(const FgLook *look);

#endif
