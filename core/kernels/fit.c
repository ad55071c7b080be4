/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Each lane works on its own block, so the sums and the solver read like scalar code. */

#include "kernels/fit.h"

#include "kernels/frame.h"
#include "kernels/shuffle.h"

enum { SIDE = FG_FIT_SIDE, TAPS = FG_FIT_TAPS, BLOCK = FG_FIT_BLOCK, REACHED = BLOCK + SIDE - 1 };

/* Priors, as variances: of the wide kernel's centre, of the near one's, and of its gain. */
#define WIDE_VARIANCE 0.05F
#define NEAR_VARIANCE 0.005F
#define GAIN_VARIANCE 0.15F
#define LEAST_TRUST 0.03F

typedef vec Patch[FG_FIT_SPAN][FG_FIT_SPAN]; /* by column, then row */

FG_INLINE int gram_index(int a, int b) {
  return a > b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a;
}

/* Copies a square from each of several blocks, inset from their corners. */
static void gather(const FgStage *stage, int plane, int block_x, int block_y, int inset,
                   Patch patch) {
  const FgStage *detail = stage->inputs[0].stage;
  int side = BLOCK - 2 * inset, blocks = MIN(FG_LANES, stage->right - block_x);
  for (int row = 0; row < side; row++) {
    const float *line = fg_stage_at(detail, detail->left, block_y * BLOCK + inset + row) +
                        plane * detail->plane_stride;
    for (int column = 0; column < side; column += FG_LANES) {
      vec square[FG_LANES];
      for (int lane = 0; lane < FG_LANES; lane++) {
        int x = (block_x + lane) * BLOCK + inset + column;
        gboolean inside = lane < blocks && x + FG_LANES > detail->left && x < detail->right;
        square[lane] = inside ? vec_load(line + (x - detail->left)) : vec_of(0);
      }
      vec_transpose(square);
      for (int i = 0; i < FG_LANES; i++)
        patch[column + i][row] = square[i];
    }
  }
}

FG_INLINE vec column_product(const vec *a, const vec *b) {
  vec sums[4] = {0};
  for (int row = 0; row < BLOCK; row += 4)
    for (int i = 0; i < 4; i++)
      sums[i] += a[row + i] * b[row + i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Pairs of taps with the same offset sum the same products over boxes a pixel
 * apart, so one sum slides over them all. */
static void sum_offset(Patch guide, int dx, int dy, float *out, gsize stride) {
  int top = MAX(0, -dy), tops = SIDE - ABS(dy);
  vec columns[SIDE][REACHED];
  for (int column = 0; column < REACHED - dx; column++) {
    const vec *a = &guide[column][top], *b = &guide[column + dx][top + dy];
    vec sum = columns[0][column] = column_product(a, b);
    for (int i = 1; i < tops; i++)
      columns[i][column] = sum += a[BLOCK + i - 1] * b[BLOCK + i - 1] - a[i - 1] * b[i - 1];
  }
  for (int i = 0; i < tops; i++) {
    vec sum = {0};
    for (int column = 0; column < BLOCK; column++)
      sum += columns[i][column];
    for (int left = 0; left < SIDE - dx; left++) {
      if (left > 0)
        sum += columns[i][BLOCK + left - 1] - columns[i][left - 1];
      int tap = (top + i) * SIDE + left;
      vec_store(out + gram_index(tap, tap + dy * SIDE + dx) * stride, sum);
    }
  }
}

static vec block_product(Patch a, Patch b, int dx, int dy) {
  vec sum = {0};
  for (int column = 0; column < BLOCK; column++)
    sum += column_product(a[column], &b[column + dx][dy]);
  return sum;
}

/* Fits one gain to the slightly blurred guide. Where it is low, the flash frame's
 * detail is a shadow, a glint or something that moved, and must not bend the kernel. */
static void judge_block(float *out, gsize stride, vec energy, vec pixels) {
  static const float binomial[3] = {0.25F, 0.5F, 0.25F};
  int taps[9];
  float weights[9];
  for (int i = 0; i < 9; i++) {
    taps[i] = TAPS / 2 + (i / 3 - 1) * SIDE + i % 3 - 1;
    weights[i] = binomial[i / 3] * binomial[i % 3];
  }
  vec cross = {0}, power = {0};
  for (int i = 0; i < 9; i++) {
    cross += weights[i] * vec_load(out + (FG_SUM_CROSS + taps[i]) * stride);
    for (int j = 0; j < 9; j++)
      power += weights[i] * weights[j] * vec_load(out + gram_index(taps[i], taps[j]) * stride);
  }
  vec doubt = energy / (pixels + 1) * (1 / GAIN_VARIANCE) + 1e-9F;
  vec gain = (cross + doubt) / (power + doubt);
  vec explained = cross * cross / (power + doubt);
  vec_store(out + FG_SUM_UNEXPLAINED * stride, vec_max(energy - explained, vec_of(0)));
  vec_store(out + FG_SUM_PIXELS * stride, pixels);
  gain = vec_clamp(gain * 1.5F, 0, 1);
  vec_store(out + FG_SUM_TRUST * stride, vec_max(gain * gain, vec_of(LEAST_TRUST)));
}

static void sums(FgStage *stage, int y) {
  Patch *guide = (Patch *)stage->scratch, *target = guide + 1;
  gsize stride = stage->plane_stride;
  for (int x = stage->rect.x; x < stage->right; x += FG_LANES) {
    float *out = fg_stage_out(stage, x, y);
    gather(stage, FG_DETAIL_VALID, x, y, 0, *target);
    vec pixels = block_product(*target, *target, 0, 0);
    gather(stage, FG_DETAIL_TARGET, x, y, 0, *target);
    gather(stage, FG_DETAIL_GUIDE, x, y, -FG_FIT_RADIUS, *guide);
    for (int dx = 0; dx < SIDE; dx++)
      for (int dy = dx ? 1 - SIDE : 0; dy < SIDE; dy++)
        sum_offset(*guide, dx, dy, out, stride);
    for (int tap = 0; tap < TAPS; tap++)
      vec_store(out + (FG_SUM_CROSS + tap) * stride,
                block_product(*target, *guide, tap % SIDE, tap / SIDE));
    judge_block(out, stride, block_product(*target, *target, 0, 0), pixels);
  }
}

/* Adds up the size by size blocks around a corner. The wide window tapers, and
 * leaves out what it does not trust. */
FG_INLINE void sum_window(const FgStage *blocks, int x, int y, int size, vec *total) {
  memset(total, 0, sizeof(vec) * FG_SUM_TRUST);
  gsize stride = blocks->plane_stride;
  for (int row = 0; row < size; row++) {
    const float *first = fg_stage_at(blocks, x - size / 2, y - size / 2 + row);
    vec weights[FG_FIT_WINDOW];
    for (int i = 0; i < size; i++) {
      float taper =
          (float)(4 * MIN(i + 1, size - i) * MIN(row + 1, size - row)) / (float)(size * size);
      weights[i] = size == 2 ? vec_of(1) : taper * vec_load(first + FG_SUM_TRUST * stride + i);
    }
    for (int plane = 0; plane < FG_SUM_TRUST; plane++) {
      vec sum = total[plane];
      for (int i = 0; i < size; i++)
        sum += weights[i] * vec_load(first + plane * stride + i);
      total[plane] = sum;
    }
  }
}

FG_INLINE vec noise_variance(const vec *total) {
  return total[FG_SUM_UNEXPLAINED] / (total[FG_SUM_PIXELS] + 1) + 1e-8F;
}

FG_INLINE vec subtract_products(vec from, const vec *a, const vec *b, int count) {
  vec other = {0};
  int i = 0;
  for (; i + 1 < count; i += 2) {
    from -= a[i] * b[i];
    other += a[i + 1] * b[i + 1];
  }
  return i < count ? from - other - a[i] * b[i] : from - other;
}

/* Ridge regression by Cholesky's method, with outer taps expected to be smaller.
 * Overwrites the Gram matrix, and turns the cross sums into the kernel. */
static void solve_ridge(vec *total, float centre_variance) {
  vec noise = noise_variance(total), *kernel = total + FG_SUM_CROSS;
  vec rounding = 1e-5F * vec_abs(total[gram_index(TAPS / 2, TAPS / 2)]);
  for (int i = 0; i < TAPS; i++) {
    int dx = i % SIDE - FG_FIT_RADIUS, dy = i / SIDE - FG_FIT_RADIUS;
    float spread = 1 + 0.5F * (float)(dx * dx + dy * dy);
    vec ridge = noise * (spread * spread / centre_variance) + rounding;
    vec *row = total + gram_index(i, 0);
    for (int j = 0; j < i; j++) {
      const vec *above = total + gram_index(j, 0);
      row[j] = subtract_products(row[j], row, above, j) * above[j];
    }
    row[i] = 1 / vec_sqrt(vec_max(subtract_products(row[i] + ridge, row, row, i), ridge));
    kernel[i] = subtract_products(kernel[i], row, kernel, i) * row[i];
  }
  for (int i = TAPS - 1; i >= 0; i--) {
    const vec *row = total + gram_index(i, 0);
    kernel[i] *= row[i];
    for (int j = 0; j < i; j++)
      kernel[j] -= row[j] * kernel[i];
  }
  /* Only values far outside any photo's can overflow, but they must not spread. */
  for (int i = 0; i < TAPS; i++)
    kernel[i] = vec_clamp(kernel[i], -8, 8);
}

/* Scales the wide kernel to suit the near window, and takes what it then
 * explains out of that window's cross sums. */
static void adapt_gain(vec *total, vec *wide) {
  vec response[TAPS], cross = {0}, power = {0};
  for (int i = 0; i < TAPS; i++) {
    vec sum = {0};
    for (int j = 0; j < TAPS; j++)
      sum += total[gram_index(i, j)] * wide[j];
    response[i] = sum;
    power += sum * wide[i];
    cross += total[FG_SUM_CROSS + i] * wide[i];
  }
  vec doubt = noise_variance(total) * (1 / GAIN_VARIANCE);
  vec gain = vec_clamp((cross + doubt) / (power + doubt), 0, 4);
  for (int i = 0; i < TAPS; i++) {
    wide[i] *= gain;
    total[FG_SUM_CROSS + i] -= gain * response[i];
  }
}

static void solve(FgStage *stage, int y) {
  const FgStage *blocks = stage->inputs[0].stage;
  vec *total = (vec *)stage->scratch, wide[TAPS];
  for (int x = stage->rect.x; x < stage->right; x += FG_LANES) {
    sum_window(blocks, x, y, FG_FIT_WINDOW, total);
    solve_ridge(total, WIDE_VARIANCE);
    memcpy(wide, total + FG_SUM_CROSS, sizeof wide);
    sum_window(blocks, x, y, 2, total);
    adapt_gain(total, wide);
    solve_ridge(total, NEAR_VARIANCE);
    float *out = fg_stage_out(stage, x, y);
    for (int i = 0; i < TAPS; i++) {
      vec_store(out + i * stage->plane_stride, wide[i]);
      vec_store(out + (TAPS + i) * stage->plane_stride, total[FG_SUM_CROSS + i]);
    }
  }
}

/* Each tap's value at a block's left edge on this row, and its change across the block. */
typedef struct {
  float left[FG_LANES], change[FG_LANES];
} Ramp;

static void interpolate_kernels(const FgStage *corners, int block_x, int y, Ramp *ramps) {
  int block_y = fg_floor_div(y, BLOCK);
  float down = ((float)(y - block_y * BLOCK) + 0.5F) / BLOCK;
  const float *above = fg_stage_at(corners, block_x, block_y);
  const float *below = fg_stage_at(corners, block_x, block_y + 1);
  for (int tap = 0; tap < FG_FIT_KERNELS * TAPS; tap++) {
    gsize at = tap * corners->plane_stride;
    vec left = (1 - down) * vec_load(above + at) + down * vec_load(below + at);
    vec right = (1 - down) * vec_load(above + at + 1) + down * vec_load(below + at + 1);
    vec_store(ramps[tap].left, left);
    vec_store(ramps[tap].change, right - left);
  }
}

FG_INLINE void filter_vector(FgStage *stage, int x, int y, const Ramp *ramps, int lane) {
  const FgStage *detail = stage->inputs[0].stage;
  vec across = (vec_lane_numbers() + ((float)(x & (BLOCK - 1)) + 0.5F)) * (1.F / BLOCK);
  vec filtered[FG_FIT_KERNELS][3] = {0};
  for (int row = 0; row < SIDE; row++) {
    const float *line = fg_stage_at(detail, x - FG_FIT_RADIUS, y - FG_FIT_RADIUS + row);
    for (int column = 0; column < SIDE; column++)
      for (int k = 0; k < FG_FIT_KERNELS; k++) {
        const Ramp *ramp = &ramps[k * TAPS + row * SIDE + column];
        vec weight = ramp->left[lane] + across * ramp->change[lane];
        for (int c = 0; c < 3; c++)
          filtered[k][c] += weight * vec_load(line + c * detail->plane_stride + column);
      }
  }
  for (int k = 0; k < FG_FIT_KERNELS; k++)
    for (int c = 0; c < 3; c++)
      vec_store(fg_stage_out(stage, x, y) + (3 * k + c) * stage->plane_stride, filtered[k][c]);
}

static void apply(FgStage *stage, int y) {
  Ramp *ramps = (Ramp *)stage->scratch;
  for (int x = stage->left; x < stage->right;) {
    int first_block = fg_floor_div(x, BLOCK);
    interpolate_kernels(stage->inputs[1].stage, first_block, y, ramps);
    for (; x < MIN(stage->right, (first_block + FG_LANES) * BLOCK); x += FG_LANES)
      filter_vector(stage, x, y, ramps, fg_floor_div(x, BLOCK) - first_block);
  }
}

const FgFitKernels FG_BUILD(fg_fit_kernels) = {sums, solve, apply};
