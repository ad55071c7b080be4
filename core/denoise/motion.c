/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "denoise/motion.h"

#include <math.h>

enum { TERMS = 6, UNKNOWNS = 2 * TERMS, GLOBAL_ROUNDS = 5, DENSE_ROUNDS = 16 };

/* Inverse variances, in a texture's pixels. */
#define CURVE_STIFFNESS 3.
#define LINE_STIFFNESS 0.05
#define NEIGHBOUR_STIFFNESS 4.F
#define GLOBAL_PULL 1.F

static FgPoint weigh(const FgMatch *match, FgPoint error) {
  return (FgPoint){match->xx * error[0] + match->xy * error[1],
                   match->xy * error[0] + match->yy * error[1]};
}

/* Cauchy's weight, for a match this far from the model. */
static float belief(const FgMatch *match, FgPoint error, float tolerance) {
  FgPoint product = error * weigh(match, error);
  return 1 / (1 + fabsf(product[0] + product[1]) / tolerance);
}

static void terms_at(int node, int columns, int rows, float terms[TERMS]) {
  int row = node / columns;
  float half = (float)(MAX(columns, rows) - 1) / 2;
  float u = ((float)(node % columns) - (float)(columns - 1) / 2) / half;
  float v = ((float)row - (float)(rows - 1) / 2) / half;
  const float all[TERMS] = {1, u, v, u * u, u * v, v * v};
  for (int i = 0; i < TERMS; i++)
    terms[i] = all[i];
}

/* The matrix is positive definite, so no pivots are needed. The last column becomes the answer. */
static void eliminate(double system[UNKNOWNS][UNKNOWNS + 1]) {
  for (int pivot = 0; pivot < UNKNOWNS; pivot++)
    for (int row = 0; row < UNKNOWNS; row++) {
      double share = (system[row][pivot] - (row == pivot)) / system[pivot][pivot];
      for (int column = pivot; column <= UNKNOWNS; column++)
        system[row][column] -= share * system[pivot][column];
    }
}

static void add_match(const FgMatch *match, const float terms[TERMS], float weight,
                      double system[UNKNOWNS][UNKNOWNS + 1]) {
  FgPoint pull = weigh(match, match->shift);
  for (int i = 0; i < TERMS; i++) {
    for (int j = 0; j < TERMS; j++) {
      double product = (double)weight * terms[i] * terms[j];
      system[i][j] += product * match->xx;
      system[i][TERMS + j] += product * match->xy;
      system[TERMS + i][j] += product * match->xy;
      system[TERMS + i][TERMS + j] += product * match->yy;
    }
    system[i][UNKNOWNS] += weight * terms[i] * pull[0];
    system[TERMS + i][UNKNOWNS] += weight * terms[i] * pull[1];
  }
}

void fg_fit_global_motion(const FgMatch *matches, int columns, int rows, FgPoint *motion) {
  float terms[TERMS];
  for (int round = 0; round < GLOBAL_ROUNDS; round++) {
    double system[UNKNOWNS][UNKNOWNS + 1] = {0};
    for (int i = 0; i < UNKNOWNS; i++)
      system[i][i] = i % TERMS < 3 ? LINE_STIFFNESS : CURVE_STIFFNESS;
    for (int node = 0; node < columns * rows; node++) {
      const FgMatch *match = &matches[node];
      if (match->xx + match->yy == 0)
        continue;
      terms_at(node, columns, rows, terms);
      add_match(match, terms, belief(match, match->shift - motion[node], round ? 2 : 10), system);
    }
    eliminate(system);
    for (int node = 0; node < columns * rows; node++) {
      terms_at(node, columns, rows, terms);
      motion[node] = (FgPoint){0};
      for (int i = 0; i < TERMS; i++)
        motion[node] +=
            terms[i] * (FgPoint){(float)system[i][UNKNOWNS], (float)system[TERMS + i][UNKNOWNS]};
    }
  }
}

/* The node's best extra motion, given its neighbours'. */
static FgPoint relax(const FgMatch *matches, int columns, int rows, const FgPoint *global,
                     const FgPoint *extra, int node) {
  int column = node % columns, row = node / columns;
  const int neighbours[] = {node - (column > 0), node + (column < columns - 1),
                            row > 0 ? node - columns : node,
                            row < rows - 1 ? node + columns : node};
  FgPoint pull = {0};
  float stiffness =
      GLOBAL_PULL / (1 + extra[node][0] * extra[node][0] + extra[node][1] * extra[node][1]);
  for (int i = 0; i < 4; i++) {
    /* A large difference is an object's outline, and pulls no harder than a small one. */
    FgPoint difference = extra[neighbours[i]] - extra[node];
    float weight = NEIGHBOUR_STIFFNESS / (1 + fabsf(difference[0]) + fabsf(difference[1]));
    pull += weight * extra[neighbours[i]];
    stiffness += weight;
  }
  const FgMatch *match = &matches[node];
  FgPoint wanted = match->shift - global[node];
  float weight = belief(match, wanted - pull / stiffness, 4);
  pull += weight * weigh(match, wanted);
  float xx = stiffness + weight * match->xx, yy = stiffness + weight * match->yy;
  float xy = weight * match->xy;
  return (FgPoint){yy * pull[0] - xy * pull[1], xx * pull[1] - xy * pull[0]} / (xx * yy - xy * xy);
}

void fg_fit_dense_motion(const FgMatch *matches, int columns, int rows, const FgPoint *global,
                         FgPoint *motion) {
  int count = columns * rows;
  for (int node = 0; node < count; node++)
    motion[node] =
        matches[node].xx + matches[node].yy > 0 ? matches[node].shift - global[node] : (FgPoint){0};
  for (int round = 0; round < DENSE_ROUNDS; round++)
    for (int i = 0; i < count; i++) {
      int node = round % 2 ? count - 1 - i : i;
      motion[node] = relax(matches, columns, rows, global, motion, node);
    }
  for (int node = 0; node < count; node++)
    motion[node] += global[node];
}
