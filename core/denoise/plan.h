/* SPDX-License-Identifier: LGPL-3.0-or-later */

#ifndef FG_DENOISE_PLAN_H
#define FG_DENOISE_PLAN_H

#include "denoise/model.h"
#include "denoise/warp.h"

struct FlashgrainDenoisePlan {
  FgModel *model;
  gboolean guided;
  FgWarp warp;
  const char *notice;
};

#endif
