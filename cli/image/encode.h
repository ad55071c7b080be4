/* SPDX-License-Identifier: GPL-3.0-or-later */

#ifndef CLI_ENCODE_H
#define CLI_ENCODE_H

#include "output.h"

/* Writes the output's raster to its file, waiting for each row to be filled. */
gboolean encode(const Output *output, GError **error);

#endif
