/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/match/measure.h"

#include "noise/profile.h"
#include "parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = FG_BLOCK_SIDE, AREA = SIDE * SIDE, PAIRS = 6, TASKS = 16 };
G_STATIC_ASSERT(FG_GRID_SIDE == SIDE + 1);

/* The share of blocks that the first guess comes from. */
#define QUIET_SHARE 0.05F
/* The reach of a coefficient's neighbourhood, in coefficients. */
#define NEIGHBOURHOOD 2.5F
/* A neighbourhood with this much of the noise's power halves a coefficient's weight. */
#define HALF_WEIGHT_POWER 1.2F
/* A colour measured on this many whole blocks of noise alone is half trusted. */
#define HALF_TRUST_BLOCKS 10.F
/* Keeps a frequency at which nothing was found from shutting out its neighbours. */
#define LEAST_POWER 1e-3F
#define TINY 1e-12F

static const int pair_first[PAIRS] = {0, 1, 2, 0, 0, 1}, pair_second[PAIRS] = {0, 1, 2, 1, 2, 2};

typedef struct {
  FgSquare power[PAIRS]; /* between the channels of noise scaled to unit deviation */
  FgSquare weight;
} Sums;

/* One block's weighted power, and what the last measurement led us to expect. */
typedef struct {
  float found[3], expected[3], weight;
} Tally;

struct FgMeasure {
  const FgBlocks *blocks;
  const FgFlow *flow;
  FgSquare spectrum[PAIRS]; /* each channel's own has a mean of 1 */
  FgSquare nearness, neighbours;
  float linearity[3];
  FgLevels levels;
  Sums sums[TASKS];
  /* One for each block. */
  float (*colours)[3]; /* clean */
  FgMoments *moments;
  Tally *tallies;
};

/* The mean and the two slopes of a block are the picture's, however flat it is. */
static gboolean is_measured(int v, int u) {
  return u + v > 1;
}

/* Also moves each colour to the clean one that noise would shift to the block's. */
static void predict(FgMeasure *measure, const FgLook *look) {
  const FgBlocks *blocks = measure->blocks;
  for (int step = 0; step < 2; step++) {
    fg_curve_kernels(fg_isa())->moments(measure->flow, look, measure->colours, blocks->count,
                                        measure->moments);
    for (int i = 0; i < blocks->count; i++)
      for (int c = 0; c < 3 && !blocks->items[i].paired; c++)
        measure->colours[i][c] = blocks->items[i].colour[c] - measure->moments[i].mean[c];
  }
}

/* Each coefficient's power in brightness, where most texture lies, over the noise's. */
static void excess_power(const FgMeasure *measure, int index, FgSquare excess) {
  const FgSquare *x = measure->blocks->items[index].spectrum;
  const float *deviation = measure->moments[index].deviation;
  float shares[3], products[PAIRS];
  for (int c = 0; c < 3; c++)
    shares[c] = 1 / (deviation[c] * deviation[c]);
  for (int p = 0; p < PAIRS; p++)
    products[p] = (p < 3 ? 1 : 2) / (deviation[pair_first[p]] * deviation[pair_second[p]]);
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++) {
      float brightness = shares[0] * x[0][v][u] + shares[1] * x[1][v][u] + shares[2] * x[2][v][u];
      float expected = LEAST_POWER * (products[0] + products[1] + products[2]);
      for (int p = 0; p < PAIRS; p++)
        expected += products[p] * measure->spectrum[p][v][u];
      excess[v][u] = brightness * brightness / expected;
    }
}

static void weigh(const FgMeasure *measure, int index, FgSquare weights) {
  FgSquare excess, around;
  excess_power(measure, index, excess);
  fg_square_transform(measure->nearness, excess, around);
  float half = HALF_WEIGHT_POWER, pw = 0;
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++) {
      float ratio = (around[v][u] - excess[v][u]) / (measure->neighbours[v][u] * half);
      ratio *= ratio;
      weights[v][u] = 1 / (1 + ratio * ratio * (1 - pw + pw * ratio));
    }
}

static void add_block(const FgMeasure *measure, int index, FgSquare weights, Sums *sums) {
  const FgBlock *block = &measure->blocks->items[index];
  const float *deviation = measure->moments[index].deviation;
  Tally *tally = &measure->tallies[index];
  weights[0][0] = weights[0][1] = weights[1][0] = 0;
  *tally = (Tally){0};
  for (int p = 0; p < PAIRS; p++) {
    int a = pair_first[p], b = pair_second[p];
    float scale = 1 / (deviation[a] * deviation[b]), found[SIDE] = {0}, expected[SIDE] = {0};
    for (int v = 0; v < SIDE; v++)
      for (int u = 0; u < SIDE; u++) {
        float power = weights[v][u] * block->spectrum[a][v][u] * block->spectrum[b][v][u] * scale;
        sums->power[p][v][u] += power;
        found[u] += power;
        expected[u] += weights[v][u] * measure->spectrum[p][v][u];
      }
    for (int u = 0; p < 3 && u < SIDE; u++) {
      tally->found[p] += found[u];
      tally->expected[p] += expected[u];
    }
  }
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++)
      sums->weight[v][u] += weights[v][u];
  tally->weight = (tally->expected[0] + tally->expected[1] + tally->expected[2]) / (3 * AREA);
}

static void fill(FgSquare square, float value) {
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++)
      square[v][u] = value;
}

static gboolean measure_blocks(int task, G_GNUC_UNUSED FgWorker *worker, gpointer data) {
  FgMeasure *measure = data;
  int count = measure->blocks->count;
  memset(&measure->sums[task], 0, sizeof(Sums));
  for (int i = task * count / TASKS; i < (task + 1) * count / TASKS; i++) {
    const FgBlock *block = &measure->blocks->items[i];
    FgSquare weights;
    if (block->paired)
      fill(weights, block->evenness);
    else
      weigh(measure, i, weights);
    add_block(measure, i, weights, &measure->sums[task]);
  }
  return TRUE;
}

/* Returns in variances what each channel's spectrum was divided by. */
static void update_spectrum(FgMeasure *measure, float variances[3]) {
  for (int p = 0; p < PAIRS; p++) {
    float(*spectrum)[SIDE] = measure->spectrum[p];
    for (int v = 0; v < SIDE; v++)
      for (int u = 0; u < SIDE; u++) {
        double power = p < 3 ? TINY : 0, weight = TINY;
        for (const Sums *sums = measure->sums; sums < measure->sums + TASKS; sums++) {
          power += sums->power[p][v][u] + sums->power[p][u][v];
          weight += sums->weight[v][u] + sums->weight[u][v];
        }
        spectrum[v][u] = power / weight;
      }
    spectrum[0][0] = spectrum[0][1] = spectrum[1][0] = (spectrum[1][1] + 2 * spectrum[0][2]) / 3;
  }
  for (int c = 0; c < 3; c++) {
    variances[c] = 0;
    for (int v = 0; v < SIDE; v++)
      for (int u = 0; u < SIDE; u++)
        variances[c] += measure->spectrum[c][v][u] / AREA;
  }
  for (int p = 0; p < PAIRS; p++) {
    float scale = sqrtf(variances[pair_first[p]]) * sqrtf(variances[pair_second[p]]);
    for (int v = 0; v < SIDE; v++)
      for (int u = 0; u < SIDE; u++)
        measure->spectrum[p][v][u] /= scale;
  }
}

static int cell_of(const float colour[3]) {
  int cell = 0;
  for (int c = 0; c < 3; c++)
    cell = cell * FG_LEVEL_SIDE + (int)(sqrtf(CLAMP(colour[c], 0, 0.999F)) * FG_LEVEL_SIDE);
  return cell;
}

static void update_levels(FgMeasure *measure, const FgLook *look) {
  typedef struct {
    Tally tally;
    float colour[3];
  } Cell;
  g_autofree Cell *cells = g_new0(Cell, FG_MOST_LEVELS);
  float total = TINY, linearity[3] = {TINY, TINY, TINY};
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
  FgLevels *levels = &measure->levels;
  levels->count = 0;
  for (const Cell *cell = cells; cell < cells + FG_MOST_LEVELS; cell++) {
    float weight = cell->tally.weight;
    if (!(weight > 1e-4F * MIN(total, 1000)))
      continue;
    int i = levels->count++;
    levels->trust[i] = weight / (weight + HALF_TRUST_BLOCKS);
    for (int c = 0; c < 3; c++) {
      levels->colours[i][c] = cell->colour[c] / weight;
      levels->log_deviations[i][c] =
          logf(cell->tally.found[c] / cell->tally.expected[c] + TINY) / 2;
    }
  }
  /* So far each is relative to the look's. */
  fg_curve_kernels(fg_isa())->moments(measure->flow, look, levels->colours, levels->count,
                                      measure->moments);
  for (int c = 0; c < 3; c++) {
    measure->linearity[c] = linearity[c] / total;
    for (int i = 0; i < levels->count; i++)
      levels->log_deviations[i][c] += logf(measure->moments[i].deviation[c]);
  }
}

gboolean fg_measure_refine(FgMeasure *measure, const FgLook *look, const FlashgrainRun *run,
                           GError **error) {
  predict(measure, look);
  if (!fg_parallel(TASKS, measure_blocks, measure, run, error))
    return FALSE;
  update_levels(measure, look);
  float variances[3];
  update_spectrum(measure, variances);
  return TRUE;
}

static int compare_floats(const void *a, const void *b) {
  float first = *(const float *)a, second = *(const float *)b;
  return (first > second) - (first < second);
}

/* Takes the spectrum from the quietest blocks, and returns their variances over the look's. */
static void measure_quietest(FgMeasure *measure, float variances[3]) {
  int count = measure->blocks->count;
  g_autofree float *powers = g_new0(float, 2 * (gsize)count);
  float *sorted = powers + count;
  for (int i = 0; i < count; i++) {
    FgSquare excess;
    excess_power(measure, i, excess);
    for (int v = 0; v < SIDE; v++)
      for (int u = 0; u < SIDE; u++)
        powers[i] += is_measured(v, u) ? excess[v][u] : 0;
    sorted[i] = powers[i];
  }
  qsort(sorted, count, sizeof *sorted, compare_floats);
  float limit = sorted[MIN(MAX((int)(QUIET_SHARE * count), 8), count - 1)];
  memset(measure->sums, 0, sizeof measure->sums);
  for (int i = 0; i < count; i++)
    if (powers[i] <= limit || measure->blocks->items[i].paired) {
      FgSquare weights;
      fill(weights, measure->blocks->items[i].evenness);
      add_block(measure, i, weights, measure->sums);
    }
  update_spectrum(measure, variances);
}

FgMeasure *fg_measure_new(const FgBlocks *blocks, const FgFlow *flow, FgLook *look) {
  FgMeasure *measure = g_new0(FgMeasure, 1);
  measure->blocks = blocks;
  measure->flow = flow;
  measure->colours = g_malloc_n(blocks->count, sizeof *measure->colours);
  measure->moments = g_new(FgMoments, blocks->count);
  measure->tallies = g_new(Tally, blocks->count);
  for (int i = 0; i < blocks->count; i++)
    memcpy(measure->colours[i], blocks->items[i].colour, sizeof *measure->colours);
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++)
      measure->nearness[v][u] = expf(-(u - v) * (u - v) / (2 * NEIGHBOURHOOD * NEIGHBOURHOOD));
  FgSquare ones;
  fill(ones, 1);
  ones[0][0] = 0;
  fg_square_transform(measure->nearness, ones, measure->neighbours);
  for (int v = 0; v < SIDE; v++)
    for (int u = 0; u < SIDE; u++)
      measure->neighbours[v][u] -= ones[v][u];
  for (int c = 0; c < 3; c++)
    fill(measure->spectrum[c], 1);
  for (int round = 0; round < 3; round++) {
    float variances[3];
    predict(measure, look);
    measure_quietest(measure, variances);
    float change = logf(variances[0] + variances[1] + variances[2]) - logf(3);
    look->log_shot = CLAMP(look->log_shot + change, -25, -1);
    look->log_read = CLAMP(look->log_read + 1.7F * change, -30, -1);
  }
  return measure;
}

void fg_measure_free(FgMeasure *measure) {
  g_free(measure->colours);
  g_free(measure->moments);
  g_free(measure->tallies);
  g_free(measure);
}

const FgLevels *fg_measure_levels(const FgMeasure *measure) {
  return &measure->levels;
}

void fg_measure_filter(const FgMeasure *measure, FgFilter *filter) {
  FgGrid grid;
  float kept[3];
  /* The curves and clipping turn some of the filter's output into noise that is nearly white. */
  for (int c = 0; c < 3; c++)
    kept[c] = 1 - 0.7F * (1 - CLAMP(measure->linearity[c], 0.7F, 1));
  for (int v = 0; v <= SIDE; v++)
    for (int u = 0; u <= SIDE; u++)
      for (int p = 0; p < PAIRS; p++) {
        int a = pair_first[p], b = pair_second[p];
        float power = measure->spectrum[p][MIN(v, SIDE - 1)][MIN(u, SIDE - 1)];
        power -= a == b ? 1 - kept[a] * kept[a] : 0;
        grid.at[v][u][a][b] = grid.at[v][u][b][a] = power / (kept[a] * kept[b]);
      }
  fg_filter_from_spectrum(&grid, filter);
}
