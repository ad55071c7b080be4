/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Our modules' places in the pixel pipe. darktable knows the places of its own modules only. */

#ifndef FG_ORDER_H
#define FG_ORDER_H

#include "host.h"

/* For SQL: "operation IN " FG_OPERATIONS. */
#define FG_OPERATIONS "('flashdenoise', 'cameranoise')"

/* One of our modules goes just before its neighbour, in the pipe and in the darkroom's tabs. */
typedef struct {
  const char *operation, *neighbour;
} FgPlace;

extern const FgPlace fg_places[2];

/* Adds both modules to the built-in orders, and from then on keeps stored orders in step. */
void fg_order_extend(void);
gboolean fg_order_is_extended(void);

/* Gives the module a place in an image whose own order lacks it. Call it from reload_defaults(). */
void fg_order_join(dt_iop_module_t *self);

/* Puts the operation's instances back where they were in an earlier order of this image. */
void fg_order_restore(dt_imgid_t image, const char *operation, const char *earlier_order);

#endif
