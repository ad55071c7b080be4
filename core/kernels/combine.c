/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "kernels/combine.h"

#include "kernels/frame.h"
#include "kernels/shuffle.h"

enum { PHOTO, CONSISTENT, FLASH, STEERING = FLASH, SUBTRACTED = CONSISTENT, REMOVED = 3 };
enum { LUMA = 3, TAP_COUNT = 12 };

/* The steering's planes. */
enum {
  WIDE_GAIN = 0,
  PIXEL_GAIN = 3,
  LOGITS = PIXEL_GAIN + 4,
  LUMA_KEEP = LOGITS + 9 * FG_SMOOTHING_PASSES,
  CHROMA_KEEP = LUMA_KEEP + 4,
  TAPS,
  RESIDUAL = TAPS + TAP_COUNT,
  NEAR_GAIN = RESIDUAL + 12,
};
G_STATIC_ASSERT(NEAR_GAIN + 1 == FG_NETWORK_OUTPUTS);

#define GREY 0.5F
#define KEEP_SCALE 0.5F
#define TAP_SCALE 0.15F
#define RESIDUAL_SCALE 0.12F
#define MAX_LOGIT 20

/* The even and the odd pixels of a full-size row, at half-size x. */
typedef struct {
  vec side[2];
} Pair;

FG_INLINE Pair load_pair(FgRow row, gsize plane, gssize x) {
  const float *at = row.first + plane * row.plane_stride + 2 * x;
  Pair pair;
  vec_unzip(vec_load(at), vec_load(at + FG_LANES), &pair.side[0], &pair.side[1]);
  return pair;
}

FG_INLINE vec load(FgRow row, gsize plane, gssize x) {
  return vec_load(row.first + plane * row.plane_stride + x);
}

static void pack(FgStage *stage, int y) {
  vec channels[4][2][2][3] = {0};
  for (int x = stage->rect.x; x < stage->right; x += FG_LANES) {
    for (int row = 0; row < 2; row++) {
      FgRow photo = fg_input_row(stage, PHOTO, 2 * y + row);
      FgRow flash = fg_optional_row(stage, FLASH, 2 * y + row);
      FgRow fits = fg_optional_row(stage, CONSISTENT, 2 * y + row);
      FG_UNROLL (c, 3)
        FG_UNROLL (side, 2) {
          channels[0][row][side][c] = load_pair(photo, c, x).side[side] - GREY;
          if (!flash.first || !fits.first)
            continue;
          channels[1][row][side][c] = load_pair(flash, c, x).side[side] -
                                      GREY * load_pair(flash, FG_FRAME_VALID, x).side[side];
          channels[2][row][side][c] = load_pair(fits, c, x).side[side];
          channels[3][row][side][c] = load_pair(fits, 3 + c, x).side[side];
        }
    }
    float *out = fg_stage_out(stage, x, y);
    for (gsize channel = 0; channel < (gsize)stage->depth; channel += FG_LANES) {
      vec square[FG_LANES];
      FG_UNROLL (i, FG_LANES)
        square[i] = vec_load((const float *)channels + (channel + i) * FG_LANES);
      vec_transpose(square);
      FG_UNROLL (i, FG_LANES)
        vec_store(out + i * stage->depth + channel, square[i]);
    }
  }
}

static void unpack(FgStage *stage, int y) {
  gsize stride = stage->plane_stride;
  for (int x = stage->left; x < stage->right; x += FG_LANES) {
    const float *in = fg_stage_at(stage->inputs[0].stage, x, y);
    float *out = fg_stage_out(stage, x, y);
    for (gsize channel = 0; channel < FG_NETWORK_OUTPUTS; channel += FG_LANES) {
      vec square[FG_LANES];
      FG_UNROLL (i, FG_LANES)
        square[i] = vec_load(in + i * FG_NETWORK_OUTPUTS + channel);
      vec_transpose(square);
      FG_UNROLL (i, FG_LANES)
        vec_store(out + (channel + i) * stride, square[i]);
    }
  }
}

FG_INLINE Pair flash_detail(FgRow fits, FgRow steering, gsize row, gsize c, gssize x) {
  Pair detail = {0};
  if (fits.first)
    FG_UNROLL (side, 2) {
      vec gain = 1 + load(steering, WIDE_GAIN + c, x) +
                 KEEP_SCALE * load(steering, PIXEL_GAIN + 2 * row + side, x);
      detail.side[side] = gain * load_pair(fits, c, x).side[side] +
                          (1 + load(steering, NEAR_GAIN, x)) * load_pair(fits, 3 + c, x).side[side];
    }
  return detail;
}

FG_INLINE gsize cell_plane(gsize row, gsize side, gsize c) {
  return 4 * (2 * row + side) + c;
}

static void subtract(FgStage *stage, int y) {
  FgRow steering = fg_input_row(stage, STEERING, y), photo[2], fits[2];
  for (int row = 0; row < 2; row++) {
    photo[row] = fg_input_row(stage, PHOTO, 2 * y + row);
    fits[row] = fg_optional_row(stage, CONSISTENT, 2 * y + row);
  }
  gsize stride = stage->plane_stride;
  for (int x = stage->left; x < stage->right; x += FG_LANES) {
    float *means = fg_stage_out(stage, x, y), *cell = means + FG_SMOOTH_PLANES * stride;
    vec sums[3] = {0};
    FG_UNROLL (row, 2) {
      Pair taken = {0};
      FG_UNROLL (c, 3) {
        Pair noisy = load_pair(photo[row], c, x);
        Pair detail = flash_detail(fits[row], steering, row, c, x);
        FG_UNROLL (side, 2) {
          vec rest = noisy.side[side] - detail.side[side];
          vec_store(cell + cell_plane(row, side, c) * stride, rest);
          sums[c] += rest;
          taken.side[side] += detail.side[side];
        }
      }
      FG_UNROLL (side, 2)
        vec_store(cell + cell_plane(row, side, LUMA) * stride, taken.side[side] * (1.F / 3));
    }
    FG_UNROLL (c, 3)
      vec_store(means + c * stride, sums[c] * 0.25F);
    vec_store(means + 3 * stride, vec_of(1));
  }
}

FG_INLINE void add_neighbour(vec total[FG_SMOOTH_PLANES], vec weight, FgRow row, int x) {
  FG_UNROLL (plane, FG_SMOOTH_PLANES)
    total[plane] += weight * load(row, plane, x);
}

FG_INLINE void normalise(vec total[FG_SMOOTH_PLANES]) {
  vec scale = 1 / vec_max(total[3], vec_of(1e-20F));
  FG_UNROLL (c, 3)
    total[c] *= scale;
  total[3] = vec_of(1);
}

static void smooth(FgStage *stage, int y) {
  int dilation = stage->inputs[0].before / 2;
  gsize logits = LOGITS + 9 * (FG_SMOOTHING_PASSES - g_bit_storage(dilation));
  FgRow steering = fg_input_row(stage, 1, y), rows[3];
  for (int i = 0; i < 3; i++)
    rows[i] = fg_input_row(stage, 0, y + (i - 1) * dilation);
  for (int x = stage->left; x < stage->right; x += FG_LANES) {
    vec total[FG_SMOOTH_PLANES] = {0};
    FG_UNROLL (tap, 9) {
      vec weight = vec_exp(vec_clamp(load(steering, logits + tap, x), -MAX_LOGIT, MAX_LOGIT));
      add_neighbour(total, weight, rows[tap / 3], x + (int)(tap % 3 - 1) * dilation);
    }
    normalise(total);
    FG_UNROLL (plane, FG_SMOOTH_PLANES)
      vec_store(fg_stage_out(stage, x, y) + plane * stage->plane_stride, total[plane]);
  }
}

static void removed(FgStage *stage, int y) {
  FgRow rest = fg_input_row(stage, 0, y), near = fg_input_row(stage, 1, y);
  for (int row = 0; row < 2; row++) {
    FgRow far = fg_input_row(stage, 1, y + 2 * row - 1);
    for (int x = stage->left; x < stage->right; x += FG_LANES)
      FG_UNROLL (side, 2) {
        vec base[FG_SMOOTH_PLANES] = {0}, luma = {0};
        add_neighbour(base, vec_of(9), near, x);
        add_neighbour(base, vec_of(3), near, x + 2 * (int)side - 1);
        add_neighbour(base, vec_of(3), far, x);
        add_neighbour(base, vec_of(1), far, x + 2 * (int)side - 1);
        normalise(base);
        float *out = fg_stage_out(stage, x, y) + cell_plane(row, side, 0) * stage->plane_stride;
        FG_UNROLL (c, 3) {
          vec gone = load(rest, FG_SMOOTH_PLANES + cell_plane(row, side, c), x) - base[c];
          vec_store(out + c * stage->plane_stride, gone);
          luma += gone;
        }
        vec_store(out + LUMA * stage->plane_stride, luma * (1.F / 3));
      }
  }
}

/* A 5x5 filter that is symmetric about its centre. rows[2] is the centre's, and each row starts
 * at its left pixel's luma. */
FG_INLINE vec filter_luma(const FgRow rows[5], FgRow steering, int side, gssize x) {
  vec sum = {0};
  FG_UNROLL (tap, TAP_COUNT) {
    int down = (int)(tap + 3) / 5, right = (int)(tap + 3) % 5 - 2;
    int after = side + right, before = side - right;
    sum += load(steering, TAPS + tap, x) *
           (load(rows[2 + down], cell_plane(0, after & 1, 0), x + (after >> 1)) +
            load(rows[2 - down], cell_plane(0, before & 1, 0), x + (before >> 1)));
  }
  return sum;
}

static void combine(FgStage *stage, int y) {
  gsize row = y & 1;
  FgRow photo = fg_input_row(stage, PHOTO, y), rest = fg_input_row(stage, SUBTRACTED, y >> 1);
  FgRow steering = fg_input_row(stage, STEERING, y >> 1);
  FgRow gone = fg_input_row(stage, REMOVED, y >> 1), lumas[5];
  for (int i = 0; i < 5; i++) {
    lumas[i] = fg_input_row(stage, REMOVED, (y + i - 2) >> 1);
    lumas[i].first += cell_plane((y + i) & 1, 0, LUMA) * lumas[i].plane_stride;
  }
  for (int x = stage->left / 2; 2 * x < stage->right; x += FG_LANES) {
    Pair result[FG_RESULT_PLANES];
    vec chroma_keep = KEEP_SCALE * load(steering, CHROMA_KEEP, x);
    FG_UNROLL (side, 2) {
      gsize corner = 2 * row + side, luma = cell_plane(row, side, LUMA);
      vec luma_keep = KEEP_SCALE * load(steering, LUMA_KEEP + corner, x);
      vec kept = (luma_keep - chroma_keep) * load(gone, luma, x) +
                 TAP_SCALE * filter_luma(lumas, steering, (int)side, x);
      FG_UNROLL (c, 3)
        result[c].side[side] = load_pair(photo, c, x).side[side] + kept +
                               (chroma_keep - 1) * load(gone, cell_plane(row, side, c), x) +
                               RESIDUAL_SCALE * load(steering, RESIDUAL + 3 * corner + c, x);
      result[FG_RESULT_DETAIL].side[side] = load(rest, FG_SMOOTH_PLANES + luma, x);
    }
    FG_UNROLL (plane, FG_RESULT_PLANES) {
      float *out = fg_stage_out(stage, 2 * x, y) + plane * stage->plane_stride;
      vec first, second;
      vec_zip(result[plane].side[0], result[plane].side[1], &first, &second);
      vec_store(out, first);
      vec_store(out + FG_LANES, second);
    }
  }
}

const FgCombineKernels FG_BUILD(fg_combine_kernels) = {pack,   unpack,  subtract,
                                                       smooth, removed, combine};
