/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/filter.h"

#include <math.h>
#include <string.h>

enum { SIDE = FG_GRID_SIDE, LAST = SIDE - 1 };

/* The share of a filter's energy that may be cut off to make it smaller. */
#define SPARE_ENERGY 1.5e-3F

typedef float Transform[SIDE][SIDE];

/* Along both axes. */
static void transform(Transform weights, FgGrid *grid) {
  for (int axis = 0; axis < 2; axis++) {
    FgGrid turned = {0};
    for (int line = 0; line < SIDE; line++)
      for (int to = 0; to < SIDE; to++)
        for (int from = 0; from < SIDE; from++)
          for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
              turned.at[to][line][i][j] += weights[to][from] * grid->at[line][from][i][j];
    *grid = turned;
  }
}

/* The Fourier transform of an even function, which is its own inverse. */
static void fourier(FgGrid *grid, gboolean inverse) {
  Transform weights;
  for (int to = 0; to < SIDE; to++)
    for (int from = 0; from < SIDE; from++)
      weights[to][from] = cosf((float)G_PI * (to * from % (2 * LAST)) / LAST) *
                          (from % LAST ? 2 : 1) / (inverse ? 2 * LAST : 1);
  transform(weights, grid);
}

static void add_square(const float matrix[3][3], float weight, float sum[3][3]) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      for (int k = 0; k < 3; k++)
        sum[i][j] += weight * matrix[i][k] * matrix[j][k];
}

static void rotate(float *first, float *second, float cosine, float sine) {
  float kept = *first;
  *first = cosine * kept - sine * *second;
  *second = sine * kept + cosine * *second;
}

/* Of a symmetric matrix, by Jacobi's method. Negative eigenvalues count as zero. */
static void square_root(float matrix[3][3]) {
  float vectors[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  for (int step = 0; step < 12; step++) {
    int p = step % 3, q = (step + 1) % 3;
    if (fabsf(matrix[p][q]) <= 1e-7F * (fabsf(matrix[p][p]) + fabsf(matrix[q][q])))
      continue;
    float cotangent = (matrix[q][q] - matrix[p][p]) / (2 * matrix[p][q]);
    float tangent = 1 / (cotangent + copysignf(sqrtf(cotangent * cotangent + 1), cotangent));
    float cosine = 1 / sqrtf(tangent * tangent + 1), sine = tangent * cosine;
    for (int k = 0; k < 3; k++) {
      rotate(&matrix[k][p], &matrix[k][q], cosine, sine);
      rotate(&vectors[k][p], &vectors[k][q], cosine, sine);
    }
    for (int k = 0; k < 3; k++)
      rotate(&matrix[p][k], &matrix[q][k], cosine, sine);
  }
  for (int i = 0; i < 3; i++)
    for (int k = 0; k < 3; k++)
      vectors[i][k] *= sqrtf(sqrtf(MAX(matrix[k][k], 0)));
  memset(matrix, 0, sizeof vectors);
  add_square(vectors, 1, matrix);
}

void fg_filter_covariance(const FgFilter *filter, float covariance[3][3]) {
  memset(covariance, 0, sizeof filter->taps[0][0]);
  for (int y = 0; y <= filter->radius; y++)
    for (int x = 0; x <= filter->radius; x++)
      add_square(filter->taps[y][x], (x ? 2 : 1) * (y ? 2 : 1), covariance);
}

static float energy(const FgFilter *filter) {
  float covariance[3][3];
  fg_filter_covariance(filter, covariance);
  return covariance[0][0] + covariance[1][1] + covariance[2][2];
}

void fg_filter_from_spectrum(const FgGrid *spectrum, FgFilter *filter) {
  FgGrid grid = *spectrum;
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x <= y; x++) {
      square_root(grid.at[y][x]);
      memmove(grid.at[x][y], grid.at[y][x], sizeof grid.at[y][x]);
    }
  fourier(&grid, TRUE);
  for (int y = 0; y <= FG_FILTER_REACH; y++)
    memcpy(filter->taps[y], grid.at[y], sizeof filter->taps[y]);
  filter->radius = FG_FILTER_REACH;
  float needed = (1 - SPARE_ENERGY) * energy(filter);
  filter->radius = 0;
  while (filter->radius < FG_FILTER_REACH && energy(filter) < needed)
    filter->radius++;
}

/* Rebuilds the filter from its covariance, where new lag d takes weight(d, e, by) of old lag e. */
static void resample(FgFilter *filter, float (*weight)(int to, int from, float by), float by) {
  FgGrid response = {0}, grid = {0};
  for (int y = 0; y <= filter->radius; y++)
    memcpy(response.at[y], filter->taps[y], (filter->radius + 1) * sizeof filter->taps[y][0]);
  fourier(&response, FALSE);
  Transform weights;
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++) {
      add_square(response.at[y][x], 1, grid.at[y][x]);
      weights[y][x] = weight(y, x, by) + (x ? weight(y, -x, by) : 0);
    }
  fourier(&grid, TRUE);
  transform(weights, &grid);
  fourier(&grid, FALSE);
  fg_filter_from_spectrum(&grid, filter);
}

static float catmull_rom_weight(int to, int from, float size) {
  float d = fabsf(to / size - from);
  return d < 1 ? 1 + d * d * (1.5F * d - 2.5F) : d < 2 ? -0.5F * (d - 1) * (d - 2) * (d - 2) : 0;
}

/* Two averaging boxes overlap as a triangle. */
static float box_overlap_weight(int to, int from, float scale) {
  return scale * MAX(1 - fabsf(scale * from - to), 0);
}

void fg_filter_stretch(FgFilter *filter, double size) {
  if (size != 1)
    resample(filter, catmull_rom_weight, size);
}

void fg_filter_shrink(FgFilter *filter, double scale) {
  resample(filter, box_overlap_weight, scale);
}
