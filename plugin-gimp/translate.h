/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The plugins share the core's message catalogue. */

#ifndef FG_GIMP_TRANSLATE_H
#define FG_GIMP_TRANSLATE_H

#include "flashgrain.h"

#define _(text) flashgrain_translate(text)

#endif
