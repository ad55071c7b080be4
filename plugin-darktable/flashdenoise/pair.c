/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "pair.h"

#include "choice.h"
#include "frame.h"
#include "library.h"
#include "module.h"
#include "parallel.h"

#include <glib/gstdio.h>

#define ROWS_PER_TASK 16
/* A thumbnail shrunk this far has lost the detail that a flash frame would bring. */
#define SMALLEST_GUIDED_SCALE 0.25

typedef struct {
  FgPair pair;
  int holders;
} Shared;

/* commit_params() fills the first member. */
typedef struct {
  FgDenoiseParams params;
  Shared *held;
} Piece;

/* Newest first. That one stays without holders, since darktable often rebuilds its pipes. */
static GList *cache;
static GMutex cache_lock;
/* Held while a pair is made, so that two pipes that want the same one make it once. */
static GMutex making_lock;

static void shared_free(Shared *shared) {
  g_clear_pointer(&shared->pair.plan, flashgrain_denoise_plan_unref);
  dt_free_align(shared->pair.flash.pixels);
  g_free(shared->pair.key);
  g_free(shared);
}

static void free_unheld(GList *from) {
  for (GList *link = from, *next; link; link = next) {
    next = link->next;
    if (((Shared *)link->data)->holders == 0) {
      shared_free(link->data);
      cache = g_list_delete_link(cache, link);
    }
  }
}

/* shared may be NULL. Call it with the cache locked. */
static void hold(Piece *piece, Shared *shared) {
  if (shared)
    shared->holders++;
  if (piece->held)
    piece->held->holders--;
  piece->held = shared;
  free_unheld(g_list_next(cache));
}

static gboolean hold_cached(Piece *piece, const char *key) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache_lock);
  for (const GList *link = cache; link; link = link->next)
    if (g_str_equal(((Shared *)link->data)->pair.key, key)) {
      hold(piece, link->data);
      return TRUE;
    }
  return FALSE;
}

void fg_pair_flush(void) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache_lock);
  free_unheld(cache);
}

void init_pipe(dt_iop_module_t *self, dt_dev_pixelpipe_t *pipe, dt_dev_pixelpipe_iop_t *piece) {
  piece->data = g_new0(Piece, 1);
}

void cleanup_pipe(dt_iop_module_t *self, dt_dev_pixelpipe_t *pipe, dt_dev_pixelpipe_iop_t *piece) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache_lock);
  hold(piece->data, NULL);
  g_clear_pointer(&piece->data, g_free);
}

/* ---- Making a pair ---- */

typedef struct {
  FgPair *pair;
  FlashgrainDenoiseSetup setup;
  FlashgrainRun run;
  FlashgrainSource flash_input;
} Making;

static gboolean copy_flash_rows(int task, FgWorker *worker, gpointer data) {
  const Making *making = data;
  const FlashgrainBuffer *flash = &making->pair->flash;
  const FlashgrainRect rows = {0, task * ROWS_PER_TASK, flash->rect.width, ROWS_PER_TASK};
  const FlashgrainBuffer region = {fg_buffer_pixel(flash, 0, rows.y), flash->stride,
                                   fg_rect_intersect(rows, flash->rect)};
  making->flash_input.read(&region, making->flash_input.data);
  return TRUE;
}

static gboolean keep_flash(FgPixels *pixels, const dt_image_t *image, gpointer data,
                           GError **error) {
  Making *making = data;
  FlashgrainBuffer *flash = &making->pair->flash;
  *flash = pixels->buffer;
  flash->pixels = dt_alloc_align_float(flash->stride * flash->rect.height);
  if (!flash->pixels)
    return fg_out_of_memory(error);
  fg_pixels_expose(pixels, fg_pixels_normal_gain(pixels, image));
  making->flash_input = fg_pixels_source(pixels);
  return fg_parallel(fg_ceil_div(flash->rect.height, ROWS_PER_TASK), copy_flash_rows, making,
                     &making->run, error);
}

static gboolean analyse(FgPixels *pixels, const dt_image_t *image, gpointer data, GError **error) {
  Making *making = data;
  FgPair *pair = making->pair;
  pair->gain = fg_pixels_normal_gain(pixels, image);
  fg_pixels_expose(pixels, pair->gain);
  const FlashgrainSource photo = fg_pixels_source(pixels);
  const FlashgrainSource flash = flashgrain_buffer_source(&pair->flash);
  pair->plan = flashgrain_denoise_analyse(&making->setup, &photo,
                                          pair->flash.pixels ? &flash : NULL, &making->run, error);
  if (pair->plan && !pair->notice)
    pair->notice = flashgrain_denoise_notice(pair->plan);
  return pair->plan != NULL;
}

/* A flash frame that cannot be used is a notice, not an error. */
static gboolean read_flash(Making *making, const dt_dev_pixelpipe_iop_t *piece, const char *path,
                           GError **error) {
  FgPair *pair = making->pair;
  pair->notice = fg_choice_problem(piece->data, &piece->pipe->image);
  if (pair->notice)
    return TRUE;
  g_autoptr(GError) failure = NULL;
  dt_imgid_t flash = fg_library_image(path);
  if (dt_is_valid_imgid(flash) &&
      fg_frame_read(flash, piece->module->op, keep_flash, making, &failure))
    return TRUE;
  if (failure && failure->domain == FLASHGRAIN_ERROR) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  pair->notice = _("darktable cannot read the flash frame, so the photo is denoised alone");
  return TRUE;
}

/* Such a module would move the photo away from where it was aligned. */
static gboolean follows_distortion(const dt_dev_pixelpipe_iop_t *piece) {
  for (const GList *node = piece->pipe->nodes; node->data != piece; node = node->next) {
    const dt_dev_pixelpipe_iop_t *earlier = node->data;
    if (earlier->enabled && earlier->module->operation_tags() & IOP_TAG_DISTORT &&
        !g_str_equal(earlier->module->op, "rawprepare"))
      return TRUE;
  }
  return FALSE;
}

static gboolean is_whole_frame(const dt_dev_pixelpipe_iop_t *piece, const FgPixels *input,
                               double scale) {
  const FlashgrainRect whole = {0, 0, piece->buf_in.width, piece->buf_in.height};
  return scale == 1 && memcmp(&input->buffer.rect, &whole, sizeof whole) == 0;
}

const FgPair *fg_pair_for(dt_dev_pixelpipe_iop_t *piece, const FgPixels *input, double scale,
                          GError **error) {
  Piece *state = piece->data;
  const FgDenoiseParams *params = &state->params;
  const dt_image_t *photo = &piece->pipe->image;
  const gboolean is_small =
      piece->pipe->type & DT_DEV_PIXELPIPE_THUMBNAIL && scale < SMALLEST_GUIDED_SCALE;
  const gboolean is_distorted = follows_distortion(piece);
  g_autofree char *path = is_small ? NULL : fg_choice_path(params, photo);
  GStatBuf file = {0};
  if (path)
    g_stat(path, &file);
  g_autofree char *key = g_strdup_printf(
      "%d %d %d %d %d %d %.32s %" G_GINT64_FORMAT " %s", photo->id, input->space.is_linear,
      is_small, is_distorted, params->model_version, params->align, params->photo_content,
      (gint64)file.st_mtime, path ? path : "");

  if (hold_cached(state, key))
    return &state->held->pair;
  g_autoptr(GMutexLocker) alone = g_mutex_locker_new(&making_lock);
  if (hold_cached(state, key))
    return &state->held->pair;

  Shared *shared = g_new0(Shared, 1);
  Making making = {.pair = &shared->pair,
                   .setup = {.model_version = params->model_version, .align = params->align},
                   .run = fg_pipe_run(piece->pipe)};
  const double start = dt_get_wtime();
  gboolean made = TRUE;
  if (path && is_distorted)
    shared->pair.notice = _("to use the flash frame, move this module before lens correction, "
                            "orientation and crop");
  else if (path)
    made = read_flash(&making, piece, path, error);
  const double flash_read = dt_get_wtime();
  FgPixels at_hand = *input;
  /* Only the alignment and a raw's gain look at the photo's pixels. */
  const gboolean looks = (shared->pair.flash.pixels && params->align) || !dt_image_is_ldr(photo);
  made = made && (!looks || is_small || is_whole_frame(piece, input, scale)
                      ? analyse(&at_hand, photo, &making, error)
                      : fg_frame_read(photo->id, piece->module->op, analyse, &making, error));
  if (!made) {
    shared_free(shared);
    return NULL;
  }
  if (shared->pair.flash.pixels)
    dt_print(DT_DEBUG_PERF, "[flashdenoise] read the flash frame in %.3f s, aligned it in %.3f s",
             flash_read - start, dt_get_wtime() - flash_read);

  shared->pair.key = g_steal_pointer(&key);
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache_lock);
  cache = g_list_prepend(cache, shared);
  hold(state, shared);
  return &shared->pair;
}
