/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "denoise/warp.h"

#include "denoise/shrink.h"
#include "kernels/resample.h"

#include <math.h>
#include <string.h>

/* A piece of a turned frame needs little more than its own area read. */
#define PIECE_WIDTH 256
#define PIECE_HEIGHT 32

static void repeat_edges(const FlashgrainBuffer *padded, FlashgrainRect inside) {
  for (int y = inside.y; y < inside.y + inside.height; y++) {
    FgQuad *row = (FgQuad *)fg_buffer_pixel(padded, inside.x, y);
    for (int i = 1; i <= FG_RESAMPLE_REACH; i++) {
      row[-i] = row[0];
      row[inside.width - 1 + i] = row[inside.width - 1];
    }
  }
  for (int i = 1; i <= FG_RESAMPLE_REACH; i++)
    for (int bottom = 0; bottom < 2; bottom++) {
      int edge = inside.y + bottom * (inside.height - 1);
      memcpy(fg_buffer_pixel(padded, padded->rect.x, edge + (bottom ? i : -i)),
             fg_buffer_pixel(padded, padded->rect.x, edge), sizeof(float) * padded->stride);
    }
}

/* Fills points, and returns the part of bounds that they need. */
static FlashgrainRect locate(const FgWarped *warped, int factor, FlashgrainRect piece,
                             FlashgrainRect bounds, FgPoint *points) {
  float to_photo = (float)(1 / warped->scale), to_shrunk = 1 / (float)factor;
  FgPoint least = {1e9F, 1e9F}, most = -least;
  for (int y = piece.y; y < piece.y + piece.height; y++)
    for (int x = piece.x; x < piece.x + piece.width; x++, points++) {
      FgPoint centre = (FgPoint){(float)x, (float)y} + 0.5F;
      *points = fg_warp_point(warped->warp, centre * to_photo) * to_shrunk;
      for (int axis = 0; axis < 2; axis++) {
        least[axis] = MIN(least[axis], (*points)[axis]);
        most[axis] = MAX(most[axis], (*points)[axis]);
      }
    }
  int x = (int)MAX(least[0], -1e9F), y = (int)MAX(least[1], -1e9F);
  FlashgrainRect span = {x, y, (int)MIN(most[0], 1e9F) - x + 1, (int)MIN(most[1], 1e9F) - y + 1};
  return fg_rect_intersect(fg_rect_grow(span, FG_RESAMPLE_REACH + 1), bounds);
}

static gboolean read_piece(const FgWarped *warped, const FlashgrainBuffer *region,
                           FlashgrainRect piece, FgPoint *points) {
  double shrinking = (warped->warp->nodes ? warped->warp->magnification : 1) / warped->scale;
  int factor = MAX((int)(shrinking + 0.3), 1);
  FlashgrainRect bounds = fg_shrunk_bounds(warped->flash->bounds, factor);
  FlashgrainRect needed = locate(warped, factor, piece, bounds, points);
  FlashgrainBuffer padded = {.rect = fg_rect_grow(needed, FG_RESAMPLE_REACH)};
  padded.stride = 4 * (gsize)padded.rect.width;
  g_autofree float *pixels = padded.pixels = g_try_new(float, padded.stride *padded.rect.height);
  if (!pixels)
    return FALSE;
  if (!fg_rect_is_empty(needed)) {
    FlashgrainBuffer inside = {fg_buffer_pixel(&padded, needed.x, needed.y), padded.stride, needed};
    if (!fg_read_shrunk(warped->flash, factor, &inside))
      return FALSE;
    repeat_edges(&padded, needed);
  }
  const FgResampleKernels *kernels = fg_resample_kernels(fg_isa());
  for (int y = piece.y; y < piece.y + piece.height; y++, points += piece.width)
    kernels->sample(&padded, points, piece.width, (FgQuad *)fg_buffer_pixel(region, piece.x, y));
  return TRUE;
}

static void read_warped(const FlashgrainBuffer *region, gpointer data) {
  FgWarped *warped = data;
  FlashgrainRect rect = region->rect;
  g_autofree FgPoint *points = g_try_new(FgPoint, (gsize)PIECE_WIDTH * PIECE_HEIGHT);
  for (int y = rect.y; y < rect.y + rect.height; y += PIECE_HEIGHT)
    for (int x = rect.x; x < rect.x + rect.width; x += PIECE_WIDTH) {
      FlashgrainRect piece =
          fg_rect_intersect((FlashgrainRect){x, y, PIECE_WIDTH, PIECE_HEIGHT}, rect);
      warped->out_of_memory |= !points || !read_piece(warped, region, piece, points);
    }
}

FlashgrainSource fg_warped_source(FgWarped *warped, FlashgrainRect bounds) {
  if (!warped->warp->nodes && warped->scale == 1)
    return *warped->flash;
  return (FlashgrainSource){bounds, read_warped, warped};
}
