/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "raster.h"

#include "arena.h"
#include "colour/codes.h"
#include "common.h"

#include <string.h>

struct Raster {
  Layout layout;
  FgArena *memory;
  guint8 *pixels;
  gssize pixel_size;
  const FgCodeKernels *kernels;

  GMutex mutex; /* guards the rest */
  GCond changed;
  int *filled; /* pixels of each row */
  int complete_rows;
  gboolean abandoned;
};

/* How upright coordinates become stored ones: swap the axes, then mirror. */
static const struct {
  gboolean swap, mirror_x, mirror_y;
} orientations[] = {
    [1] = {0, 0, 0}, [2] = {0, 1, 0}, [3] = {0, 1, 1}, [4] = {0, 0, 1},
    [5] = {1, 0, 0}, [6] = {1, 0, 1}, [7] = {1, 1, 1}, [8] = {1, 1, 0},
};

static FlashgrainRect swap_if_turned(const Layout *layout, FlashgrainRect rect) {
  const FlashgrainRect swapped = {rect.y, rect.x, rect.height, rect.width};
  return orientations[layout->orientation].swap ? swapped : rect;
}

FlashgrainRect layout_upright_bounds(const Layout *layout) {
  return swap_if_turned(layout, (FlashgrainRect){0, 0, layout->width, layout->height});
}

FlashgrainRect raster_stored_rect(const Raster *raster, FlashgrainRect upright) {
  const Layout *layout = &raster->layout;
  FlashgrainRect rect = swap_if_turned(layout, upright);
  if (orientations[layout->orientation].mirror_x)
    rect.x = layout->width - rect.x - rect.width;
  if (orientations[layout->orientation].mirror_y)
    rect.y = layout->height - rect.y - rect.height;
  return rect;
}

Raster *raster_new(const Layout *layout, const Raster *spent) {
  const int pixel_size = layout_bands(layout) * (int)layout->depth;
  const gboolean reuses = spent && memcmp(&spent->layout, layout, sizeof *layout) == 0;
  g_autoptr(FgArena) memory = reuses ? fg_arena_ref(spent->memory) : fg_arena_new();
  guint8 *pixels = reuses
                       ? spent->pixels
                       : fg_arena_take(memory, (gsize)layout->width * layout->height * pixel_size);
  int *filled = pixels ? g_try_new0(int, layout->height) : NULL;
  if (!filled)
    return NULL;
  Raster *raster = g_new(Raster, 1);
  *raster = (Raster){.layout = *layout,
                     .memory = fg_arena_ref(memory),
                     .pixels = pixels,
                     .pixel_size = pixel_size,
                     .kernels = fg_code_kernels(fg_isa()),
                     .filled = filled};
  g_mutex_init(&raster->mutex);
  g_cond_init(&raster->changed);
  return raster;
}

void raster_free(Raster *raster) {
  g_mutex_clear(&raster->mutex);
  g_cond_clear(&raster->changed);
  fg_arena_unref(raster->memory);
  g_free(raster->filled);
  g_free(raster);
}

guint8 *raster_stored_pixel(const Raster *raster, int x, int y) {
  return raster->pixels + ((gssize)y * raster->layout.width + x) * raster->pixel_size;
}

void raster_mark_filled(Raster *raster, FlashgrainRect stored) {
  g_mutex_lock(&raster->mutex);
  for (int y = stored.y; y < stored.y + stored.height; y++)
    raster->filled[y] += stored.width;
  const int before = raster->complete_rows;
  while (raster->complete_rows < raster->layout.height &&
         raster->filled[raster->complete_rows] == raster->layout.width)
    raster->complete_rows++;
  if (raster->complete_rows > before)
    g_cond_broadcast(&raster->changed);
  g_mutex_unlock(&raster->mutex);
}

void raster_abandon(Raster *raster) {
  g_mutex_lock(&raster->mutex);
  raster->abandoned = TRUE;
  g_cond_broadcast(&raster->changed);
  g_mutex_unlock(&raster->mutex);
}

gboolean raster_wait(Raster *raster, int rows) {
  g_mutex_lock(&raster->mutex);
  while (raster->complete_rows < rows && !raster->abandoned)
    g_cond_wait(&raster->changed, &raster->mutex);
  const gboolean came = raster->complete_rows >= rows;
  g_mutex_unlock(&raster->mutex);
  return came;
}

/* The upright pixel at x, y, and the bytes from it to the one on its right. */
static guint8 *locate(const Raster *raster, int x, int y, gssize *step) {
  const FlashgrainRect here = raster_stored_rect(raster, (FlashgrainRect){x, y, 1, 1});
  const FlashgrainRect next = raster_stored_rect(raster, (FlashgrainRect){x + 1, y, 1, 1});
  *step = ((gssize)(next.y - here.y) * raster->layout.width + next.x - here.x) * raster->pixel_size;
  return raster_stored_pixel(raster, here.x, here.y);
}

/* Each depth and band count gets a loop of its own, with those two as constants. */
#define SPECIALISED static inline __attribute__((always_inline))
#define FOR_BANDS(func, depth, bands, ...)                                                         \
  ((bands) == 1   ? func(depth, 1, __VA_ARGS__)                                                    \
   : (bands) == 2 ? func(depth, 2, __VA_ARGS__)                                                    \
   : (bands) == 3 ? func(depth, 3, __VA_ARGS__)                                                    \
                  : func(depth, 4, __VA_ARGS__))
#define FOR_LAYOUT(func, layout, ...)                                                              \
  ((layout)->depth == DEPTH_8 ? FOR_BANDS(func, DEPTH_8, layout_bands(layout), __VA_ARGS__)        \
   : (layout)->depth == DEPTH_16                                                                   \
       ? FOR_BANDS(func, DEPTH_16, layout_bands(layout), __VA_ARGS__)                              \
       : FOR_BANDS(func, DEPTH_FLOAT, layout_bands(layout), __VA_ARGS__))

typedef int Integers __attribute__((vector_size(16)));

SPECIALISED int white(Depth depth) {
  return depth == DEPTH_8 ? G_MAXUINT8 : G_MAXUINT16;
}

SPECIALISED void unpack(Depth depth, int bands, const guint8 *stored, gssize step, int count,
                        FgQuad *pixels) {
  const int green = bands > 2 ? 1 : 0, blue = 2 * green, alpha = bands - 1;
#define GATHER(samples, opaque)                                                                    \
  { (samples)[0], (samples)[green], (samples)[blue], bands % 2 ? (opaque) : (samples)[alpha] }
  for (int i = 0; i < count; i++) {
    const guint8 *pixel = stored + i * step;
    if (depth == DEPTH_FLOAT) {
      pixels[i] = (FgQuad)GATHER((const float *)pixel, 1);
    } else {
      const Integers codes = depth == DEPTH_8
                                 ? (Integers)GATHER(pixel, white(depth))
                                 : (Integers)GATHER((const guint16 *)pixel, white(depth));
      pixels[i] = __builtin_convertvector(codes, FgQuad) / (float)white(depth);
    }
  }
#undef GATHER
}

/* Rounds and clips without a branch. NaN becomes 0. */
SPECIALISED Integers quantise(Depth depth, FgQuad pixel) {
  const FgQuad inside = (FgQuad)((Integers)pixel & (pixel > 0) & (pixel < 1));
  return __builtin_convertvector(inside * (float)white(depth) + 0.5F, Integers) |
         ((pixel >= 1) & white(depth));
}

SPECIALISED void pack(Depth depth, int bands, guint8 *stored, gssize step, int count,
                      const FgQuad *pixels) {
  for (int i = 0; i < count; i++) {
    const FgQuad pixel = pixels[i];
    const Integers codes = quantise(depth, pixel);
    for (int band = 0; band < bands; band++) {
      const int lane = bands == 2 ? 3 * band : band;
      if (depth == DEPTH_8)
        (stored + i * step)[band] = codes[lane];
      else if (depth == DEPTH_16)
        ((guint16 *)(stored + i * step))[band] = codes[lane];
      else
        ((float *)(stored + i * step))[band] = pixel[lane];
    }
  }
}

static gboolean suits_kernels(const Raster *raster, gssize step) {
  return raster->kernels->to_floats && raster->pixel_size == 3 && step == 3;
}

void raster_get(const Raster *raster, int x, int y, int count, float *pixels) {
  gssize step = 0;
  const guint8 *stored = locate(raster, x, y, &step);
  const int done =
      suits_kernels(raster, step) ? raster->kernels->to_floats(stored, pixels, count) : 0;
  FOR_LAYOUT(unpack, &raster->layout, stored + done * step, step, count - done,
             (FgQuad *)pixels + done);
}

void raster_put(Raster *raster, int x, int y, int count, const float *pixels) {
  gssize step = 0;
  guint8 *stored = locate(raster, x, y, &step);
  const int done =
      suits_kernels(raster, step) ? raster->kernels->from_floats(pixels, stored, count) : 0;
  FOR_LAYOUT(pack, &raster->layout, stored + done * step, step, count - done,
             (const FgQuad *)pixels + done);
}
