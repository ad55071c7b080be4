/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Finds the flash frame of each photo, and adds the pairs to a batch. */

#ifndef CLI_PAIRS_H
#define CLI_PAIRS_H

#include "batch.h"

/* Reports the shots that it cannot pair, and counts those with no Exif as failures. */
gboolean pair_by_exif(Batch *batch, char **paths, GError **error);

/* Names are relative to the one folder in inputs, or without one, to the list's own. */
gboolean pair_by_list(Batch *batch, const char *path, char **inputs, GError **error);

#endif
