/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "kernels/finish.h"

#include "kernels/combine.h"
#include "kernels/frame.h"
#include "kernels/shuffle.h"

#include <float.h>

/* Below about half a code, the flash frame has no detail to trust. */
#define LEAST_ENERGY 4e-6F
/* The fit softens the flash frame's detail, so even full trust takes only part of it. */
#define FULL_TRUST 0.7F

FG_INLINE vec past_knees(vec value) {
  return vec_abs(value - vec_clamp(value, FG_LOW_KNEE, FG_HIGH_KNEE));
}

/* Gives back what compression took from a highlight, but not from a spike that was removed. */
FG_INLINE vec expand(vec result, vec compressed, vec original) {
  vec share = 2 * past_knees(result) / (past_knees(compressed) + 1e-20F);
  return result + (original - compressed) * vec_min(share, vec_of(1));
}

static void blend(FgStage *stage, int y) {
  const FlashgrainDenoiseSettings *settings = stage->data;
  float luma_amount = (float)(settings->strength * settings->luma);
  float chroma_amount = (float)(settings->strength * settings->chroma);
  float from_alone = (float)(1 - settings->flash_detail);
  FgRow photo = fg_input_row(stage, 1, y), result = fg_input_row(stage, 2, y);
  FgRow alone = fg_optional_row(stage, 3, y);
  for (int x = stage->rect.x; x < stage->right; x += FG_LANES) {
    vec rgba[4], noisy[3], change[3];
    vec_load_rgba(fg_stage_at(stage->inputs[0].stage, x, y), rgba);
    ivec valid = rgba[3] > 0;
    FG_UNROLL (c, 3) {
      vec denoised = vec_load(result.first + c * result.plane_stride + x);
      if (alone.first)
        denoised += from_alone * (vec_load(alone.first + c * alone.plane_stride + x) - denoised);
      noisy[c] = vec_load(photo.first + c * photo.plane_stride + x);
      change[c] = denoised - noisy[c];
      valid &= (vec_abs(rgba[c]) <= FLT_MAX) & (vec_abs(change[c]) <= FLT_MAX);
    }
    vec luma = 0.299F * change[0] + 0.587F * change[1] + 0.114F * change[2];
    FG_UNROLL (c, 3) {
      vec blended = noisy[c] + (luma_amount * luma + chroma_amount * (change[c] - luma));
      rgba[c] = vec_select(valid, expand(blended, noisy[c], rgba[c]), rgba[c]);
    }
    vec_store_rgba(fg_stage_out(stage, x, y), rgba);
  }
}

static void energies(FgStage *stage, int y) {
  const gsize planes[] = {FG_RESULT_DETAIL, FG_DETAIL_GUIDE};
  for (int i = 0; i < 2; i++) {
    FgRow row = fg_input_row(stage, i, y);
    for (int x = stage->left; x < stage->right; x += FG_LANES) {
      vec detail = vec_load(row.first + planes[i] * row.plane_stride + x);
      vec_store(fg_stage_out(stage, x, y) + i * stage->plane_stride, detail * detail);
    }
  }
}

static void show_trust(FgStage *stage, int y) {
  FgRow energy = fg_optional_row(stage, 1, y);
  for (int x = stage->rect.x; x < stage->right; x += FG_LANES) {
    vec rgba[4], trust = {0};
    vec_load_rgba(fg_stage_at(stage->inputs[0].stage, x, y), rgba);
    if (energy.first)
      trust = vec_sqrt(vec_load(energy.first + x) /
                       (vec_load(energy.first + energy.plane_stride + x) + LEAST_ENERGY));
    rgba[0] = rgba[1] = rgba[2] = vec_clamp(trust * (1 / FULL_TRUST), 0, 1);
    vec_store_rgba(fg_stage_out(stage, x, y), rgba);
  }
}

const FgFinishKernels FG_BUILD(fg_finish_kernels) = {blend, energies, show_trust};
