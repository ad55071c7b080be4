/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/match/measure.h"

#include "noise/match/spectrum.h"
#include "noise/profile.h"
#include "parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = FG_BLOCK_SIDE, AREA = SIDE * SIDE, TASKS = 16 };

/* The share of blocks that the first guess comes from. */
#define QUIET_SHARE 0.05F
/* The reach of a coefficient's neighbourhood, in coefficients. */
#define NEIGHBOURHOOD 2.5F
/* A neighbourhood with this much of the noise's power halves a coefficient's weight. */
#define HALF_WEIGHT_POWER 0.8F
/* Noise reduction and JPEG erase fine noise in some blocks, and then the quietest are not typical.
 * So that power grows by this much for each unit of squared frequency. */
#define REDUCED_ALLOWANCE 0.02F
/* A colour that holds this share of all that was measured is half trusted. */
#define HALF_TRUST_SHARE 0.01F
/* Keeps a frequency at which nothing was found from shutting out its neighbours. */
#define LEAST_POWER 3e-3F
#define TINY 1e-20F

/* Weighted power, and what the last measurement led us to expect of it. */
typedef struct {
  float found[3], expected[3], weight;
} Tally;

struct FgMeasure {
  const FgBlocks *blocks;
  const FgFlow *flow;
  const FgSquareKernels *kernels;
  const FgLook *look; /* of the pass that is running */
  FgSpectrum spectrum;
  FgSquare nearness, neighbours;
  FgSquare tolerances; /* the power around a coefficient that halves its weight */
  float linearity[3];
  FgLevels levels;
  FgSums sums[TASKS];
  /* One for each block. */
  float (*colours)[3]; /* clean */
  FgMoments *moments;
  Tally *tallies;
  float *powers;
};

static int first_block(const FgMeasure *measure, int task) {
  return task * measure->blocks->count / TASKS;
}

/* Also moves each colour towards the clean one that noise would shift to the block's. */
static void predict(FgMeasure *measure, int from, int to) {
  const FgBlock *blocks = measure->blocks->items;
  for (int i = from; i < to; i++)
    for (int c = 0; c < 3; c++)
      measure->colours[i][c] =
          blocks[i].colour[c] - (blocks[i].paired ? 0 : measure->moments[i].mean[c]);
  fg_curve_kernels(fg_isa())->moments(measure->flow, measure->look, measure->colours + from,
                                      to - from, measure->moments + from);
}

/* Each coefficient's power in brightness, where most texture lies, over the noise's. */
static void relative_power(const FgMeasure *measure, int index, FgSquare out) {
  const FgSquare *x = measure->blocks->items[index].spectrum;
  const float *deviation = measure->moments[index].deviation;
  const float shares[3] = {1 / deviation[0], 1 / deviation[1], 1 / deviation[2]};
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++) {
      float brightness = shares[0] * x[0][v][u] + shares[1] * x[1][v][u] + shares[2] * x[2][v][u];
      out[v][u] = brightness * brightness / (measure->spectrum.brightness[v][u] + LEAST_POWER);
    }
}

static void weigh(const FgMeasure *measure, int index, FgSquare weights, FgSums *sums) {
  FgSquare own, near;
  relative_power(measure, index, own);
  measure->kernels->transform(measure->nearness, own, near);
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++) {
      float around = (near[v][u] - own[v][u]) / measure->neighbours[v][u];
      float ratio = around / measure->tolerances[v][u], square = MIN(ratio * ratio, 1e8F);
      float weight = weights[v][u] = 1 / (1 + square * square);
      sums->of[FG_SUM_OWN][v][u] += weight * own[v][u];
      sums->of[FG_SUM_AROUND][v][u] += weight * around;
      sums->of[FG_SUM_AROUND_SQUARED][v][u] += weight * around * around;
      sums->of[FG_SUM_OWN_AROUND][v][u] += weight * around * own[v][u];
    }
}

static void add_block(const FgMeasure *measure, int index, FgSquare weights,
                      FgSums *restrict sums) {
  const FgSquare *x = measure->blocks->items[index].spectrum;
  const float *deviation = measure->moments[index].deviation;
  Tally *tally = &measure->tallies[index];
  weights[0][0] = weights[0][1] = weights[1][0] = 0;
  *tally = (Tally){0};
  for (int p = 0; p < FG_PAIRS; p++) {
    int a = fg_pair_first[p], b = fg_pair_second[p];
    float scale = 1 / (deviation[a] * deviation[b]), found[SIDE] = {0}, expected[SIDE] = {0};
    for (int v = 0; v < SIDE; v++)
#pragma GCC unroll 1
      for (int u = 0; u < SIDE; u++) {
        float power = weights[v][u] * x[a][v][u] * x[b][v][u] * scale;
        sums->of[FG_SUM_POWER + p][v][u] += power;
        found[u] += power;
        expected[u] += weights[v][u] * measure->spectrum.power[p][v][u];
      }
    for (int u = 0; p < 3 && u < SIDE; u++) {
      tally->found[p] += found[u];
      tally->expected[p] += expected[u];
    }
  }
  fg_square_add(sums->of[FG_SUM_WEIGHT], weights);
  tally->weight = (tally->expected[0] + tally->expected[1] + tally->expected[2]) / (3 * AREA);
}

static gboolean measure_blocks(int task, G_GNUC_UNUSED FgWorker *worker, gpointer data) {
  FgMeasure *measure = data;
  int from = first_block(measure, task), to = first_block(measure, task + 1);
  predict(measure, from, to);
  FgSums *sums = memset(&measure->sums[task], 0, sizeof *sums);
  for (int i = from; i < to; i++) {
    const FgBlock *block = &measure->blocks->items[i];
    FgSquare weights;
    if (block->paired)
      fg_square_fill(weights, block->evenness);
    else
      weigh(measure, i, weights, sums);
    add_block(measure, i, weights, sums);
  }
  return TRUE;
}

typedef struct {
  Tally tally;
  float colour[3]; /* weighted */
} Cell;

static int cell_of(const float colour[3]) {
  int cell = 0;
  for (int c = 0; c < 3; c++)
    cell = cell * FG_LEVEL_SIDE + (int)(sqrtf(CLAMP(colour[c], 0, 0.999F)) * FG_LEVEL_SIDE);
  return cell;
}

/* Returns the total weight. */
static float pool_blocks(FgMeasure *measure, Cell *cells) {
  float total = TINY, linearity[3] = {0};
  for (int i = 0; i < measure->blocks->count; i++) {
    Cell *cell = &cells[cell_of(measure->blocks->items[i].colour)];
    const Tally *tally = &measure->tallies[i];
    cell->tally.weight += tally->weight;
    total += tally->weight;
    for (int c = 0; c < 3; c++) {
      cell->tally.found[c] += tally->found[c];
      cell->tally.expected[c] += tally->expected[c];
      cell->colour[c] += tally->weight * measure->colours[i][c];
      linearity[c] += tally->weight * measure->moments[i].linearity[c];
    }
  }
  for (int c = 0; c < 3; c++)
    measure->linearity[c] = linearity[c] / total;
  return total;
}

static void update_levels(FgMeasure *measure, const FgLook *look, const float purity[3]) {
  g_autofree Cell *cells = g_new0(Cell, FG_MOST_LEVELS);
  float half_trust = HALF_TRUST_SHARE * pool_blocks(measure, cells);
  FgLevels *levels = &measure->levels;
  levels->reduced = measure->spectrum.reduced;
  levels->count = 0;
  for (const Cell *cell = cells; cell < cells + FG_MOST_LEVELS; cell++) {
    const Tally *tally = &cell->tally;
    if (!(tally->weight > 0.005F * half_trust))
      continue;
    int i = levels->count++;
    levels->trust[i] = tally->weight / (tally->weight + half_trust);
    for (int c = 0; c < 3; c++) {
      levels->colours[i][c] = cell->colour[c] / tally->weight;
      levels->log_deviations[i][c] =
          logf(purity[c] * tally->found[c] / (tally->expected[c] + TINY) + TINY) / 2;
    }
  }
  /* So far each is relative to the look's. */
  g_autofree FgMoments *moments = g_new(FgMoments, levels->count);
  fg_curve_kernels(fg_isa())->moments(measure->flow, look, levels->colours, levels->count, moments);
  for (int i = 0; i < levels->count; i++)
    for (int c = 0; c < 3; c++)
      levels->log_deviations[i][c] += logf(moments[i].deviation[c]);
}

gboolean fg_measure_refine(FgMeasure *measure, const FgLook *look, gboolean purify,
                           const FlashgrainRun *run, GError **error) {
  measure->look = look;
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++)
      measure->tolerances[v][u] =
          HALF_WEIGHT_POWER + measure->spectrum.reduced * REDUCED_ALLOWANCE * (u * u + v * v);
  if (!fg_parallel(TASKS, measure_blocks, measure, run, error))
    return FALSE;
  for (int task = 1; task < TASKS; task++)
    for (int i = 0; i < FG_SUMS; i++)
      fg_square_add(measure->sums->of[i], measure->sums[task].of[i]);
  update_levels(measure, look,
                fg_spectrum_from_sums(measure->sums, purify, &measure->spectrum).purity);
  return TRUE;
}

static int compare_floats(const void *a, const void *b) {
  float first = *(const float *)a, second = *(const float *)b;
  return (first > second) - (first < second);
}

static gboolean find_powers(int task, G_GNUC_UNUSED FgWorker *worker, gpointer data) {
  FgMeasure *measure = data;
  int from = first_block(measure, task), to = first_block(measure, task + 1);
  predict(measure, from, to);
  for (int i = from; i < to; i++) {
    FgSquare own;
    relative_power(measure, i, own);
    float power = 0;
    for (int v = 0; v < SIDE; v++)
      for (int u = 0; u < SIDE; u++)
        power += fg_is_measured(v, u) ? own[v][u] : 0;
    measure->powers[i] = power;
  }
  return TRUE;
}

/* Takes the spectrum from the quietest blocks, and returns their log variance over the look's. */
static float measure_quietest(FgMeasure *measure) {
  int count = measure->blocks->count;
  const float *powers = measure->powers;
  g_autofree float *sorted = g_memdup2(powers, sizeof *powers * count);
  qsort(sorted, count, sizeof *sorted, compare_floats);
  float limit = sorted[MAX((int)(QUIET_SHARE * count), FG_LEAST_BLOCKS / 3)];
  memset(measure->sums, 0, sizeof(FgSums));
  for (int i = 0; i < count; i++)
    if (powers[i] <= limit || measure->blocks->items[i].paired) {
      FgSquare weights;
      fg_square_fill(weights, measure->blocks->items[i].evenness);
      add_block(measure, i, weights, measure->sums);
    }
  FgSpectrumScale scale = fg_spectrum_from_sums(measure->sums, FALSE, &measure->spectrum);
  return logf((scale.variance[0] + scale.variance[1] + scale.variance[2]) / 3);
}

static void find_neighbourhoods(FgMeasure *measure) {
  FgSquare ones, nearness;
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++)
      nearness[v][u] = expf(-(u - v) * (u - v) / (2 * NEIGHBOURHOOD * NEIGHBOURHOOD));
  memcpy(measure->nearness, nearness, sizeof nearness);
  fg_square_fill(ones, 1);
  ones[0][0] = 0;
  measure->kernels->transform(nearness, ones, measure->neighbours);
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++)
      measure->neighbours[v][u] -= ones[v][u];
}

FgMeasure *fg_measure_new(const FgBlocks *blocks, const FgFlow *flow, FgLook *look, int threads) {
  FgMeasure *measure = g_new0(FgMeasure, 1);
  measure->blocks = blocks;
  measure->flow = flow;
  measure->kernels = fg_square_kernels(fg_isa());
  measure->look = look;
  measure->colours = g_malloc_n(blocks->count, sizeof *measure->colours);
  measure->moments = g_new0(FgMoments, blocks->count);
  measure->tallies = g_new(Tally, blocks->count);
  measure->powers = g_new(float, blocks->count);
  find_neighbourhoods(measure);
  fg_square_fill(measure->spectrum.brightness, 3);
  for (int round = 0; round < 3; round++) {
    fg_parallel(TASKS, find_powers, measure, &(FlashgrainRun){.threads = threads}, NULL);
    fg_levels_scale(look, measure_quietest(measure));
  }
  return measure;
}

void fg_measure_free(FgMeasure *measure) {
  g_free(measure->colours);
  g_free(measure->moments);
  g_free(measure->tallies);
  g_free(measure->powers);
  g_free(measure);
}

const FgLevels *fg_measure_levels(const FgMeasure *measure) {
  return &measure->levels;
}

void fg_measure_filter(const FgMeasure *measure, FgFilter *filter) {
  fg_spectrum_filter(&measure->spectrum, measure->linearity, filter);
}
