/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Draws white noise, filters it, and shapes it by the table entry of each pixel's colour. */

#include "noise/entry.h"

enum { ROWS = 2 * FG_FILTER_REACH + 2, SPAN = FG_SAMPLE_WIDTH + FG_MAX_LANES };
G_STATIC_ASSERT(2 * FG_FILTER_REACH <= FG_MAX_LANES);

/* The SplitMix64 finaliser. */
static guint64 scramble(guint64 value) {
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9U;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EBU;
  return value ^ (value >> 31);
}

FG_INLINE vec natural_log(vec value) {
  ivec exponent = ((ivec)value - 0x3F3504F3) >> 23;
  vec x = (vec)((uvec)value - ((uvec)exponent << 23)) - 1;
  vec series = 1 + x * (-0.499414F + x * (0.335627F + x * (-0.270552F + x * 0.179185F)));
  return __builtin_convertvector(exponent, vec) * (float)G_LN2 + x * series;
}

/* The Gaussian quantile of uniform bits. Over sqrt(-log(1 - u^2)) it is nearly a line. */
FG_INLINE vec gaussian(uvec bits) {
  vec tail = (__builtin_convertvector((ivec)(bits & 0x7FFFFF), vec) + 0.5F) * 0x1p-23F;
  vec t = vec_sqrt(vec_max(-natural_log(tail * (2 - tail)), vec_of(0)));
  vec size =
      t * (1.256910F + t * (-0.014136F + t * (0.032327F + t * (-0.008297F + t * 0.000667F))));
  return (vec)((uvec)size | (bits & 0x80000000U));
}

static void white(guint32 seed, int x, int y, int channel, int count, float *out) {
  /* Both halves of the key go in, so that no row is a shifted copy of another. */
  guint64 key = scramble(scramble((guint64)seed << 2 | channel) + (guint32)y);
  uvec place = __builtin_convertvector(vec_lane_numbers(), uvec) + ((guint32)x + (guint32)key);
  for (int i = 0; i < count; i += FG_LANES, place += FG_LANES) {
    uvec bits = (place ^ (place >> 16)) * 0x21F0AAADU;
    bits = (bits ^ (bits >> 15) ^ (guint32)(key >> 32)) * 0x735A2D97U;
    bits = (bits ^ (bits >> 15)) * 0x846CA68BU;
    vec_store(out + i, gaussian(bits ^ (bits >> 16)));
  }
}

typedef float Folded[FG_FILTER_REACH + 1][3][SPAN];

/* Adds the rows that lie equally far above and below, since they share their taps. */
static void fold_rows(FgWhiteRows rows, int centre, int radius, int count, Folded folded) {
  for (int dy = 0; dy <= radius; dy++)
    for (int c = 0; c < 3; c++) {
      const float *above = rows[(centre - dy) % ROWS][c], *below = rows[(centre + dy) % ROWS][c];
      for (int x = 0; x < count; x += FG_LANES)
        vec_store(folded[dy][c] + x, vec_load(above + x) + (dy ? vec_load(below + x) : vec_of(0)));
    }
}

FG_INLINE vec mirrored(const float *centre, int distance) {
  return distance ? vec_load(centre - distance) + vec_load(centre + distance) : vec_load(centre);
}

FG_INLINE void filter_row(const FgFilter *filter, int radius, Folded folded, int width,
                          float field[3][FG_SAMPLE_WIDTH]) {
  for (int x = 0; x < width; x += FG_LANES) {
    vec sums[3][3] = {0};
#pragma GCC unroll 4
    for (int far = 0; far <= radius; far++)
#pragma GCC unroll 4
      for (int near = 0; near <= far; near++)
        for (int from = 0; from < 3; from++) {
          vec orbit = mirrored(folded[far][from] + x + radius, near);
          if (near < far)
            orbit += mirrored(folded[near][from] + x + radius, far);
          for (int to = 0; to < 3; to++)
            sums[to][from] += filter->taps[far][near][to][from] * orbit;
        }
    for (int c = 0; c < 3; c++)
      vec_store(field[c] + x, sums[c][0] + sums[c][1] + sums[c][2]);
  }
}

/* Tetrahedral interpolation: from a cell's low corner to its high one, longest step first. */
FG_INLINE void look_up(const float *table, const vec clean[3], vec entry[FG_ENTRY_SIZE]) {
  enum { BLUE = FG_ENTRY_SIZE, GREEN = BLUE * FG_TABLE_SIDE, RED = GREEN * FG_TABLE_SIDE };
  enum { ALL = RED + GREEN + BLUE };
  vec share[3];
  ivec low = {0};
  for (int c = 0; c < 3; c++) {
    vec place = table_place(clean[c]);
    ivec cell = __builtin_convertvector(vec_min(place, vec_of(FG_TABLE_SIDE - 2)), ivec);
    share[c] = place - __builtin_convertvector(cell, vec);
    low = low * FG_TABLE_SIDE + cell * FG_ENTRY_SIZE;
  }
  vec most = vec_max(share[0], vec_max(share[1], share[2]));
  vec least = vec_min(share[0], vec_min(share[1], share[2]));
  vec middle = share[0] + share[1] + share[2] - most - least;
  vec longest = vec_select(share[0] == most, vec_of(RED),
                           vec_select(share[1] == most, vec_of(GREEN), vec_of(BLUE)));
  vec shortest = vec_select(share[2] == least, vec_of(BLUE),
                            vec_select(share[1] == least, vec_of(GREEN), vec_of(RED)));
  /* In memory, since taking single lanes out of registers is slower. */
  union {
    ivec vectors[3];
    gint32 lanes[3][FG_LANES];
  } corners = {{low, low + __builtin_convertvector(longest, ivec),
                low + ALL - __builtin_convertvector(shortest, ivec)}};
  union {
    vec vectors[4];
    float lanes[4][FG_LANES];
  } weights = {{1 - most, most - middle, middle - least, least}};
#pragma GCC unroll 1
  for (int lane = 0; lane < FG_LANES; lane++)
    for (int part = 0; part < FG_ENTRY_SIZE; part += FG_LANES) {
      const float *start = table + part;
      entry[part + lane] = weights.lanes[0][lane] * vec_load(start + corners.lanes[0][lane]) +
                           weights.lanes[1][lane] * vec_load(start + corners.lanes[1][lane]) +
                           weights.lanes[2][lane] * vec_load(start + corners.lanes[2][lane]) +
                           weights.lanes[3][lane] * vec_load(start + corners.lanes[0][lane] + ALL);
    }
  for (int part = 0; part < FG_ENTRY_SIZE; part += FG_LANES)
    vec_transpose(entry + part);
}

static void shape_row(const FgSampler *sampler, float field[3][FG_SAMPLE_WIDTH], int width,
                      float *pixels) {
  for (int x = 0; x < width; x += FG_LANES) {
    vec rgba[4], clean[3], entry[FG_ENTRY_SIZE], noise[3];
    vec_load_rgba(pixels + 4 * x, rgba);
    for (int c = 0; c < 3; c++)
      clean[c] = vec_clamp(rgba[c], 0, 1);
    look_up(sampler->table, clean, entry);
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++) {
      vec row[3];
      mixing_row(entry, c, sampler->covariance, row);
      vec score = row[0] * vec_load(field[0] + x) + row[1] * vec_load(field[1] + x) +
                  row[2] * vec_load(field[2] + x);
      vec curved = curve_at(entry + c * FG_ENTRY_CHANNEL + FG_ENTRY_CURVE, score);
      noise[c] = entry[FG_ENTRY_GAIN] * apply_toe(curved, clean[c], sampler->toe_slope);
    }
    for (int c = 0; c < 3; c++) {
      const float *balance = sampler->balance[c];
      vec added = entry[c * FG_ENTRY_CHANNEL + FG_ENTRY_OFFSET] + balance[0] * noise[0] +
                  balance[1] * noise[1] + balance[2] * noise[2];
      rgba[c] = added + (sampler->noise_only ? vec_of(0.5F) : rgba[c]);
    }
    vec_store_rgba(pixels + 4 * x, rgba);
  }
}

static void sample(const FgSampler *sampler, const FlashgrainBuffer *tile, FgWhiteRows rows) {
  enum { CAMERA_RADIUS = 3 };
  const FlashgrainRect *rect = &tile->rect;
  int radius = sampler->filter.radius;
  int count = (rect->width + FG_LANES - 1) / FG_LANES * FG_LANES + 2 * radius;
  _Alignas(64) Folded folded;
  _Alignas(64) float field[3][FG_SAMPLE_WIDTH];
  for (int row = 0; row < rect->height + 2 * radius; row++) {
    for (int c = 0; c < 3; c++)
      white(sampler->seed, rect->x - radius, rect->y - radius + row, c, count, rows[row % ROWS][c]);
    if (row < 2 * radius)
      continue;
    fold_rows(rows, row - radius, radius, count, folded);
    /* The usual size is worth unrolling. */
    if (radius == CAMERA_RADIUS)
      filter_row(&sampler->filter, CAMERA_RADIUS, folded, rect->width, field);
    else
      filter_row(&sampler->filter, radius, folded, rect->width, field);
    shape_row(sampler, field, rect->width, tile->pixels + (row - 2 * radius) * tile->stride);
  }
}

const FgSampleKernels FG_BUILD(fg_sample_kernels) = {white, sample};
