/* SPDX-License-Identifier: LGPL-3.0-or-later */

#ifndef FG_DENOISE_PLAN_H
#define FG_DENOISE_PLAN_H

#include "denoise/model.h"
#include "denoise/warp.h"

struct FlashgrainDenoisePlan {
  FgModel *alone;
  FgModel *guided; /* NULL unless there is a flash frame that matches */
  FgWarp warp;
  const char *notice;
};

#endif
