/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The points are 0, 1, -1, 2, -2 and infinity, as in Lavin and Gray (CVPR 2016). */

#include "kernels/winograd.h"

#include "kernels/product.h"
#include "kernels/simd.h"

enum { SIDE = FG_TILE_READ };

FG_INLINE void spread_taps(vec first, vec middle, vec last, vec out[SIDE]) {
  vec near = (first + last) * (-1.F / 6), far = first * (1.F / 24) + last * (1.F / 6);
  out[0] = first * 0.25F;
  out[1] = near - middle * (1.F / 6);
  out[2] = near + middle * (1.F / 6);
  out[3] = far + middle * (1.F / 12);
  out[4] = far - middle * (1.F / 12);
  out[5] = last;
}

static void transform_weights(const FgConvolution *convolution, const float *taps) {
  gsize matrix = (gsize)convolution->inputs * convolution->outputs;
  for (gsize at = 0; at < matrix; at += FG_LANES) {
    vec rows[3][SIDE], column[SIDE];
    FG_UNROLL (y, 3) {
      const float *row = taps + 3 * y * matrix + at;
      spread_taps(vec_load(row), vec_load(row + matrix), vec_load(row + 2 * matrix), rows[y]);
    }
    FG_UNROLL (x, SIDE) {
      spread_taps(rows[0][x], rows[1][x], rows[2][x], column);
      FG_UNROLL (y, SIDE)
        vec_store(convolution->weights + (x * SIDE + y) * matrix + at, column[y]);
    }
  }
}

FG_INLINE void to_points(const vec in[SIDE], vec out[SIDE]) {
  vec near_even = in[4] - 4 * in[2], near_odd = in[3] - 4 * in[1];
  vec far_even = in[4] - in[2], far_odd = in[3] - in[1];
  out[0] = 4 * in[0] - 5 * in[2] + in[4];
  out[1] = near_even + near_odd;
  out[2] = near_even - near_odd;
  out[3] = far_even + 2 * far_odd;
  out[4] = far_even - 2 * far_odd;
  out[5] = 4 * in[1] - 5 * in[3] + in[5];
}

static void transform_inputs(const FgTile *tiles, int count, int channels, float *points,
                             gsize point_stride) {
  for (const FgTile *tile = tiles; tile < tiles + count; tile++) {
    for (int channel = 0; channel < channels; channel += FG_LANES, points += FG_LANES) {
      vec rows[SIDE][SIDE], line[SIDE], column[SIDE];
      FG_UNROLL (y, SIDE) {
        FG_UNROLL (x, SIDE)
          line[x] = vec_load(tile->in[y] + channel + x * channels);
        to_points(line, rows[y]);
      }
      float *out = points;
      for (int x = 0; x < SIDE; x++) {
        FG_UNROLL (y, SIDE)
          line[y] = rows[y][x];
        to_points(line, column);
        FG_UNROLL (y, SIDE) {
          vec_store(out, column[y]);
          out += point_stride;
        }
      }
    }
  }
}

FG_INLINE void from_points(const vec in[SIDE], vec out[FG_TILE]) {
  vec near_sum = in[1] + in[2], near_difference = in[1] - in[2];
  vec far_sum = in[3] + in[4], far_difference = in[3] - in[4];
  out[0] = in[0] + near_sum + far_sum;
  out[1] = near_difference + 2 * far_difference;
  out[2] = near_sum + 4 * far_sum;
  out[3] = near_difference + 8 * far_difference + in[5];
}

static void transform_output(const FgConvolution *convolution, const FgTile *tile,
                             const float *points, gsize point_stride) {
  int channels = convolution->outputs;
  for (int channel = 0; channel < channels; channel += FG_LANES) {
    vec columns[SIDE][FG_TILE], line[SIDE], row[FG_TILE];
    const float *in = points + channel;
    for (int x = 0; x < SIDE; x++) {
      FG_UNROLL (y, SIDE) {
        line[y] = vec_load(in);
        in += point_stride;
      }
      from_points(line, columns[x]);
    }
    vec bias = vec_load(convolution->bias + channel);
    FG_UNROLL (y, FG_TILE) {
      FG_UNROLL (x, SIDE)
        line[x] = columns[x][y];
      /* Every output takes this point once. */
      line[1] += bias;
      from_points(line, row);
      if (tile->add[0])
        FG_UNROLL (x, FG_TILE)
          row[x] += vec_load(tile->add[y] + channel + x * channels);
      if (convolution->gated)
        FG_UNROLL (x, FG_TILE) {
          vec input = vec_load(tile->in[y + 1] + channel + (x + 1) * channels);
          row[x] =
              0.5F * row[x] + (input + 0.5F * row[x]) * vec_clamp(FG_GATE_SLOPE * row[x], -1, 1);
        }
      float *out = tile->out[y] + channel;
      FG_UNROLL (x, FG_TILE)
        vec_store(out + x * channels, row[x]);
    }
  }
}

/* One of FG_TILE_POINTS slices of each row. */
FG_INLINE void prefetch_slice(const float *const *rows, int count, gsize start, gsize length,
                              gsize slice) {
  gsize lines = length / FG_MAX_LANES, end = lines * (slice + 1) / FG_TILE_POINTS;
  for (gsize line = lines * slice / FG_TILE_POINTS; line < end; line++)
    FG_UNROLL (row, count)
      __builtin_prefetch(rows[row] + start + line * FG_MAX_LANES, 0, 2);
}

/* The products leave memory idle, so it fetches this batch's outputs and the next one's inputs. */
FG_INLINE void prefetch(const FgConvolution *convolution, const FgTile *first, gsize count,
                        gsize point) {
  gsize inputs = count * FG_TILE * convolution->inputs;
  gsize outputs = count * FG_TILE * convolution->outputs;
  prefetch_slice((const float *const *)first->out, FG_TILE, 0, outputs, point);
  if (first->add[0])
    prefetch_slice(first->add, FG_TILE, 0, outputs, point);
  if (count == FG_TILE_BATCH)
    prefetch_slice(first->in, FG_TILE_READ, inputs, inputs, point);
}

static void convolve(const FgConvolution *convolution, const FgTile *tiles, int count,
                     float *scratch) {
  int inputs = convolution->inputs, outputs = convolution->outputs;
  gsize stride = fg_point_stride(MAX(inputs, outputs));
  transform_inputs(tiles, count, inputs, scratch + stride, stride);
  /* Each product overwrites the inputs of the one before, which are still in cache. */
  for (gsize point = 0; point < FG_TILE_POINTS; point++) {
    prefetch(convolution, tiles, count, point);
    FG_BUILD(fg_product_kernels)
        .multiply(&(FgProduct){count, inputs, outputs, scratch + (point + 1) * stride, inputs, 1,
                               convolution->weights + point * inputs * outputs,
                               scratch + point * stride, FALSE});
  }
  for (gssize i = 0; i < count; i++)
    transform_output(convolution, &tiles[i], scratch + i * outputs, stride);
}

const FgWinogradKernels FG_BUILD(fg_winograd_kernels) = {transform_weights, transform_inputs,
                                                         convolve};
