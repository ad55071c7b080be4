/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "denoise/matching.h"

#include "parallel.h"

#include <math.h>

enum { CELL = FG_NODE_SPACING, REACH = 2, SIDE = 2 * REACH + 1, SPAN = CELL + 2 * REACH };

/* A texture's pixels are worth one independent sample in about this many. */
#define PIXELS_PER_SAMPLE 10.F
/* The square of the best correlation that unrelated windows reach, times their samples. */
#define CHANCE 6.F

typedef struct {
  float products[SIDE][SIDE], photo_energy, flash_energy;
} Sums;

typedef struct {
  const FgTexture *photo, *flash;
  const FgWarp *warp;
  Sums *cells;
} Job;

static float sum_products(float a[SPAN][SPAN], float b[SPAN][SPAN], int dx, int dy) {
  FgQuad sums[CELL / 4] = {0};
  for (int y = REACH; y < REACH + CELL; y++)
    for (int i = 0; i < CELL / 4; i++)
      sums[i] += *(FgQuad *)&a[y][REACH + 4 * i] * *(FgQuad *)&b[y + dy][REACH + 4 * i + dx];
  FgQuad sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  return sum[0] + sum[1] + sum[2] + sum[3];
}

static void sum_cell(const Job *job, int column, int row, Sums *sums) {
  const FgPoint *above = job->warp->nodes + (gsize)row * job->warp->columns + column;
  const FgPoint *below = above + job->warp->columns;
  float photo[SPAN][SPAN] = {0}, flash[SPAN][SPAN];
  for (int y = 0; y < SPAN; y++) {
    float down = ((float)(y - REACH) + 0.5F) / CELL;
    FgPoint left = above[0] + down * (below[0] - above[0]);
    FgPoint step = (above[1] + down * (below[1] - above[1]) - left) / (float)CELL;
    for (int x = 0; x < SPAN; x++)
      flash[y][x] = fg_texture_at(job->flash, left + ((float)(x - REACH) + 0.5F) * step);
  }
  for (int y = 0; y < MIN(CELL, job->photo->height - row * CELL); y++) {
    const float *line = job->photo->values + (gsize)(row * CELL + y) * job->photo->width;
    for (int x = 0; x < MIN(CELL, job->photo->width - column * CELL); x++)
      photo[REACH + y][REACH + x] = line[column * CELL + x];
  }
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      sums->products[y][x] = sum_products(photo, flash, x - REACH, y - REACH);
  sums->photo_energy = sum_products(photo, photo, 0, 0);
  sums->flash_energy = sum_products(flash, flash, 0, 0);
}

static gboolean sum_row(int row, G_GNUC_UNUSED FgWorker *worker, gpointer data) {
  const Job *job = data;
  int columns = job->warp->columns - 1;
  for (int column = 0; column < columns; column++)
    sum_cell(job, column, row, &job->cells[row * columns + column]);
  return TRUE;
}

static Sums sum_around(const Job *job, int column, int row) {
  Sums total = {0};
  for (int y = MAX(row - 1, 0); y <= MIN(row, job->warp->rows - 2); y++)
    for (int x = MAX(column - 1, 0); x <= MIN(column, job->warp->columns - 2); x++) {
      const Sums *cell = &job->cells[y * (job->warp->columns - 1) + x];
      for (int i = 0; i < SIDE * SIDE; i++)
        total.products[i / SIDE][i % SIDE] += cell->products[i / SIDE][i % SIDE];
      total.photo_energy += cell->photo_energy;
      total.flash_energy += cell->flash_energy;
    }
  return total;
}

/* One Newton step from the best whole shift. The peak's curvature says how sure that is. */
static FgMatch find_peak(const Sums *sums) {
  const float(*at)[SIDE] = sums->products;
  int x = REACH, y = REACH;
  for (int row = 1; row < SIDE - 1; row++)
    for (int column = 1; column < SIDE - 1; column++)
      if (at[row][column] > at[y][x]) {
        x = column;
        y = row;
      }
  float energy = sqrtf(sums->photo_energy * sums->flash_energy) + 1, peak = at[y][x];
  float samples = MIN(sums->photo_energy, sums->flash_energy) / PIXELS_PER_SAMPLE;
  float correlation = MIN(peak / energy, 1),
        evidence = correlation * correlation * samples - CHANCE;
  if (peak <= 0 || evidence <= 0)
    return (FgMatch){.correlation = correlation};
  FgPoint slope = (FgPoint){at[y][x + 1] - at[y][x - 1], at[y + 1][x] - at[y - 1][x]} / (2 * peak);
  float xx = MAX(2 - (at[y][x + 1] + at[y][x - 1]) / peak, 0);
  float yy = MAX(2 - (at[y + 1][x] + at[y - 1][x]) / peak, 0);
  float xy =
      (at[y - 1][x + 1] + at[y + 1][x - 1] - at[y - 1][x - 1] - at[y + 1][x + 1]) / (4 * peak);
  xy = CLAMP(xy, -sqrtf(xx * yy), sqrtf(xx * yy));
  const float damping = 0.02F;
  FgPoint step = (FgPoint){(yy + damping) * slope[0] - xy * slope[1],
                           (xx + damping) * slope[1] - xy * slope[0]} /
                 ((xx + damping) * (yy + damping) - xy * xy);
  FgPoint shift = {(float)(x - REACH) + CLAMP(step[0], -1, 1),
                   (float)(y - REACH) + CLAMP(step[1], -1, 1)};
  /* What keeps a correlation low is often shading, which errs the same way over a whole window. */
  float unexplained = 1.1F - correlation * correlation;
  float weight = 0.5F * evidence / (unexplained * unexplained);
  return (FgMatch){shift, weight * xx, weight * xy, weight * yy, correlation};
}

gboolean fg_match(const FgTexture *photo, const FgTexture *flash, const FgWarp *warp,
                  const FlashgrainRun *run, FgMatch *matches, GError **error) {
  g_autofree Sums *cells = g_try_new(Sums, (gsize)(warp->columns - 1) * (warp->rows - 1));
  if (!cells)
    return fg_out_of_memory(error);
  Job job = {photo, flash, warp, cells};
  if (!fg_parallel(warp->rows - 1, sum_row, &job, run, error))
    return FALSE;
  for (int row = 0; row < warp->rows; row++)
    for (int column = 0; column < warp->columns; column++) {
      Sums around = sum_around(&job, column, row);
      *matches++ = find_peak(&around);
    }
  return TRUE;
}
