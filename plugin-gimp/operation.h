/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The GEGL operation flashgrain:camera-noise. */

#ifndef FG_GIMP_OPERATION_H
#define FG_GIMP_OPERATION_H

#include <gegl-plugin.h>

#include "translate.h"

typedef struct {
  GeglOperationPointFilter parent;
  FlashgrainNoiseSettings settings; /* but for camera and profile */
  int camera;
  char *profile;
  int origin_x, origin_y; /* where the input starts in its layer */

  /* Made at first use after a change. At most one is set. */
  FlashgrainNoisePlan *plan;
  GError *problem;
} FgOperation;

void fg_operation_make_plan(FgOperation *self);
void fg_operation_drop_plan(FgOperation *self);

void fg_operation_register_cameras(GTypeModule *module);
void fg_operation_install_properties(GObjectClass *class);

#endif
