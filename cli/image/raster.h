/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Pixels in memory as the file stores them, which one thread fills while others read. */

#ifndef CLI_RASTER_H
#define CLI_RASTER_H

#include <flashgrain.h>

typedef enum { DEPTH_8 = 1, DEPTH_16 = 2, DEPTH_FLOAT = 4 } Depth;
typedef enum { MODEL_GREY = 1, MODEL_RGB = 3, MODEL_CMYK = 4 } Model;

typedef struct {
  int width, height;
  int orientation; /* as Exif counts, 1 to 8 */
  Depth depth;     /* also the bytes of one sample */
  Model model;     /* also the number of colour bands */
  gboolean has_alpha;
} Layout;

typedef struct Raster Raster;

static inline int layout_bands(const Layout *layout) {
  return (int)layout->model + layout->has_alpha;
}

FlashgrainRect layout_upright_bounds(const Layout *layout);

/* Reuses the memory of spent, which may be NULL, if its layout is the same. NULL if out of memory.
 */
Raster *raster_new(const Layout *layout, const Raster *spent);
void raster_free(Raster *raster);

guint8 *raster_stored_pixel(const Raster *raster, int x, int y);
void raster_mark_filled(Raster *raster, FlashgrainRect stored);
/* Says that the rest will never be filled. */
void raster_abandon(Raster *raster);
/* Waits for the first stored rows. FALSE if they will never come. */
gboolean raster_wait(Raster *raster, int rows);

/* These take upright coordinates, and four floats a pixel: RGBA, with grey repeated, or CMYK. */
FlashgrainRect raster_stored_rect(const Raster *raster, FlashgrainRect upright);
void raster_get(const Raster *raster, int x, int y, int count, float *pixels);
void raster_put(Raster *raster, int x, int y, int count, const float *pixels);

#endif
