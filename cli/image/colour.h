/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Between a file's colours and the core's. Little CMS reads the profile. */

#ifndef CLI_COLOUR_H
#define CLI_COLOUR_H

#include "raster.h"

typedef struct Colour Colour;

/* Grey and RGB are sRGB where icc is NULL or is for another model. NULL if it is of no use. */
Colour *colour_new(GBytes *icc, Model model);
void colour_free(Colour *colour);

GBytes *colour_adobe_rgb_profile(void);

/* Whether both conversions would leave pixels as they are. */
gboolean colour_is_the_cores(const Colour *colour);
/* Whether 8 bits would be too few for its shadows. */
gboolean colour_is_linear(const Colour *colour);
/* Whether a round trip changes a pixel, as it changes CMYK's share of black ink. */
gboolean colour_is_lossy(const Colour *colour);

/* In place, on pixels as raster_get() gives them. */
void colour_to_core(const Colour *colour, float *pixels, int count);
void colour_from_core(const Colour *colour, float *pixels, int count);

#endif
