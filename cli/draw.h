/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The camera and ISO that each image gets, from what --camera and --iso allow. */

#ifndef CLI_DRAW_H
#define CLI_DRAW_H

#include "report.h"

typedef struct {
  guint64 cameras; /* a bit for each index in flashgrain_cameras(); 0 leaves it to Exif */
  double lowest_iso, highest_iso; /* 0 leaves it to Exif */
} Choices;

/* Either text may be NULL. */
gboolean choices_parse(Choices *choices, const char *cameras, const char *iso, GError **error);
gboolean choices_vary(const Choices *choices);

/* Depends on the settings' seed alone. */
void choices_draw(const Choices *choices, FlashgrainNoiseSettings *settings);

#endif
