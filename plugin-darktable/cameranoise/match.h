/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Matching the noise of another image in the library. */

#ifndef FG_MATCH_H
#define FG_MATCH_H

#include "host.h"

/* Measures in the background, then stores the profile in the module as one history step. */
void fg_match_start(dt_iop_module_t *self, dt_imgid_t reference);

#endif
