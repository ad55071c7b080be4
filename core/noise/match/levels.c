/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/match/levels.h"

#include "common.h"
#include "noise/profile.h"
#include "parallel.h"

#include <math.h>
#include <string.h>

enum { TONES = FG_LOOK_TONES, SHOT = 3 * TONES, READ, SATURATION, UNKNOWNS };
enum { PRIORS = 3 * 3 * TONES + 3, MOST_RESIDUALS = PRIORS + 3 * FG_MOST_LEVELS };

/* How far off a fully trusted measurement is expected to be, in log deviation. */
#define MISFIT 0.06F
/* Errors past these count for less and less. Texture only ever adds to a measurement. */
#define OUTLIER_ABOVE 0.12F
#define OUTLIER_BELOW 0.4F
/* What is expected of the gains, which decides the tones that a photo lacks. */
#define GAIN_SIZE 1.5F
#define GAIN_STEP 0.12F
#define GAIN_STEP_BETWEEN_CHANNELS 0.05F
/* The flow was trained on images without a contrast curve. Cameras' JPEGs have one. */
#define JPEG_CONTRAST 0.1F
#define CONTRAST_SPREAD 0.02F
#define SATURATION_SPREAD 0.5F

typedef struct {
  const FgLevels *levels;
  const FgFlow *flow;
  const FgLook *look;
  FlashgrainRun run;
  float residuals[MOST_RESIDUALS];
  float slopes[UNKNOWNS][MOST_RESIDUALS];
  FgMoments moments[UNKNOWNS][FG_MOST_LEVELS];
} Work;

/* The phones' read noise goes about so with their shot noise. */
static float usual_log_read(const FgLook *look) {
  return 1.7F * look->log_shot + 2.F;
}

static float *unknown(FgLook *look, int index) {
  float *others[] = {&look->log_shot, &look->log_read, &look->saturation};
  return index < SHOT ? &look->log_gains[index / TONES][index % TONES] : others[index - SHOT];
}

static void move(FgLook *look, int index, float by) {
  float *value = unknown(look, index);
  float least = index < SHOT          ? -FG_PROFILE_LOG_GAIN
                : index == SATURATION ? 0
                                      : FG_PROFILE_LEAST_LOG_VARIANCE;
  float most = index < SHOT          ? FG_PROFILE_LOG_GAIN
               : index == SATURATION ? 1
                                     : FG_PROFILE_MOST_LOG_VARIANCE;
  *value = CLAMP(*value + by, least, most);
}

void fg_levels_scale(FgLook *look, float log_variance) {
  move(look, SHOT, log_variance);
  move(look, READ, usual_log_read(look) - look->log_read);
}

/* The steps of a parabola over the tones, which is what a contrast curve does to log gains. */
static float contrast_step(int tone) {
  return tone ? TONES / 2.F - tone : 0;
}

static float contrast_of(const FgLook *look) {
  float sum = 0, norm = 0;
  for (int c = 0; c < 3; c++)
    for (int tone = 1; tone < TONES; tone++) {
      sum += contrast_step(tone) * (look->log_gains[c][tone] - look->log_gains[c][tone - 1]);
      norm += contrast_step(tone) * contrast_step(tone);
    }
  return sum / norm;
}

static float *add_priors(const FgLook *look, float reduced, float *out) {
  float contrast = contrast_of(look);
  *out++ = (contrast - reduced * JPEG_CONTRAST) / CONTRAST_SPREAD;
  for (int c = 0; c < 3; c++)
    for (int tone = 0; tone < TONES; tone++) {
      const float *own = look->log_gains[c], *next = look->log_gains[(c + 1) % 3];
      int before = MAX(tone - 1, 0);
      float step = own[tone] - own[before];
      *out++ = own[tone] / GAIN_SIZE;
      *out++ = (step - contrast * contrast_step(tone)) / GAIN_STEP;
      *out++ = (step - next[tone] + next[before]) / GAIN_STEP_BETWEEN_CHANNELS;
    }
  *out++ = look->log_read - usual_log_read(look);
  /* Smoothing the colour also takes away most of the way that noise depends on it. */
  *out++ = (look->saturation - (1 - 0.7F * reduced)) / SATURATION_SPREAD;
  return out;
}

/* Its square is Cauchy's loss. */
static float robust(float error) {
  float scale = error > 0 ? OUTLIER_ABOVE : OUTLIER_BELOW;
  return copysignf(scale * sqrtf(log1pf(error * error / (scale * scale))), error);
}

/* Returns the sum of their squares. */
static double find_residuals(const FgLevels *levels, const FgFlow *flow, const FgLook *look,
                             FgMoments *moments, float *residuals) {
  fg_curve_kernels(fg_isa())->moments(flow, look, levels->colours, levels->count, moments);
  float *out = add_priors(look, levels->reduced, residuals);
  for (int i = 0; i < levels->count; i++)
    for (int c = 0; c < 3; c++)
      *out++ = sqrtf(levels->trust[i]) / MISFIT *
               robust(levels->log_deviations[i][c] - logf(moments[i].deviation[c]));
  double sum = 0;
  while (out-- > residuals)
    sum += *out * *out;
  return sum;
}

static double dot(const float *a, const float *b, int count) {
  FgQuad sums = {0};
  int i = 0;
  for (; i + 4 <= count; i += 4)
    sums += *(const FgQuad *)(a + i) * *(const FgQuad *)(b + i);
  for (; i < count; i++)
    sums[0] += a[i] * b[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Gauss-Jordan on a positive definite system, whose last column becomes the solution. */
static void solve(double system[UNKNOWNS][UNKNOWNS + 1]) {
  for (int pivot = 0; pivot < UNKNOWNS; pivot++) {
    for (int column = UNKNOWNS; column >= pivot; column--)
      system[pivot][column] /= system[pivot][pivot];
    for (int row = 0; row < UNKNOWNS; row++)
      for (int column = UNKNOWNS; row != pivot && column >= pivot; column--)
        system[row][column] -= system[row][pivot] * system[pivot][column];
  }
}

static gboolean find_slopes(int index, G_GNUC_UNUSED FgWorker *worker, gpointer data) {
  const float nudge = 0.01F;
  Work *work = data;
  FgLook nudged = *work->look;
  float by = *unknown(&nudged, index) > 0.5F ? -nudge : nudge, *slopes = work->slopes[index];
  *unknown(&nudged, index) += by;
  find_residuals(work->levels, work->flow, &nudged, work->moments[index], slopes);
  for (int k = 0; k < PRIORS + 3 * work->levels->count; k++)
    slopes[k] = (work->residuals[k] - slopes[k]) / by;
  return TRUE;
}

/* One Gauss-Newton step, shortened until it helps. Returns the new misfit, and if that is lower,
 * leaves the work's residuals at the new look. */
static double improve(const FgLevels *levels, const FgFlow *flow, FgLook *look, double misfit,
                      Work *work) {
  int count = PRIORS + 3 * levels->count;
  double system[UNKNOWNS][UNKNOWNS + 1];
  fg_parallel(UNKNOWNS, find_slopes, work, &work->run, NULL);
  for (int i = 0; i < UNKNOWNS; i++) {
    for (int j = 0; j <= i; j++)
      system[i][j] = system[j][i] = dot(work->slopes[i], work->slopes[j], count);
    system[i][i] += 0.1;
    system[i][UNKNOWNS] = dot(work->slopes[i], work->residuals, count);
  }
  /* At its limit and pushed outwards, the saturation must not distort the other steps. */
  if (look->saturation == (system[SATURATION][UNKNOWNS] > 0))
    system[SATURATION][SATURATION] *= 1e6;
  solve(system);
  for (int halvings = 0; halvings < 6; halvings++) {
    FgLook moved = *look;
    for (int i = 0; i < UNKNOWNS; i++)
      move(&moved, i, ldexp(system[i][UNKNOWNS], -halvings));
    double better = find_residuals(levels, flow, &moved, work->moments[0], work->residuals);
    if (better < misfit) {
      *look = moved;
      return better;
    }
  }
  return misfit;
}

double fg_levels_fit(const FgLevels *levels, const FgFlow *flow, FgLook *look, int steps,
                     int threads) {
  g_autofree Work *work = g_new(Work, 1);
  work->levels = levels;
  work->flow = flow;
  work->look = look;
  work->run = (FlashgrainRun){.threads = threads};
  double misfit = find_residuals(levels, flow, look, work->moments[0], work->residuals);
  for (int step = 0; step < steps; step++) {
    double before = misfit;
    if ((misfit = improve(levels, flow, look, misfit, work)) >= 0.995 * before)
      break;
  }
  return misfit;
}
