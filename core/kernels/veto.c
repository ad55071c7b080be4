/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "kernels/veto.h"

#include "kernels/frame.h"
#include "kernels/simd.h"

/* Detail with less than this share of the photo's energy cannot be judged, and stays. */
#define DOUBT 0.12F
#define VETOED_GAIN 0.25F
#define KEPT_GAIN 0.55F

static void evidence(FgStage *stage, int y) {
  FgRow fit = fg_input_row(stage, 0, y), detail = fg_input_row(stage, 1, y);
  for (int x = stage->left; x < stage->right; x += FG_LANES) {
    vec guide = {0}, target = vec_load(detail.first + FG_DETAIL_TARGET * detail.plane_stride + x);
    FG_UNROLL (c, 3)
      guide += vec_load(fit.first + c * fit.plane_stride + x) * (1.F / 3);
    vec doubt = DOUBT * target * target + 1e-6F;
    vec_store(fg_stage_out(stage, x, y), guide * target + doubt);
    vec_store(fg_stage_out(stage, x, y) + stage->plane_stride, guide * guide + doubt);
  }
}

static void veto(FgStage *stage, int y) {
  FgRow fit = fg_input_row(stage, 0, y), nearby = fg_input_row(stage, 1, y);
  for (int x = stage->left; x < stage->right; x += FG_LANES) {
    vec gain = vec_load(nearby.first + x) / vec_load(nearby.first + nearby.plane_stride + x);
    vec kept = vec_clamp((gain - VETOED_GAIN) * (1 / (KEPT_GAIN - VETOED_GAIN)), 0, 1);
    for (gssize plane = 0; plane < stage->planes; plane++)
      vec_store(fg_stage_out(stage, x, y) + plane * stage->plane_stride,
                kept * vec_load(fit.first + plane * fit.plane_stride + x));
  }
}

const FgVetoKernels FG_BUILD(fg_veto_kernels) = {evidence, veto};
