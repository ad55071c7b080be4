/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "denoise/placement.h"

#include "parallel.h"

#include <math.h>

#define SHIFT_SHARE 0.09F
#define ANGLE_STEP (2 * (float)G_PI / 180)
#define ANGLE_STEPS 3
/* How much better a rival must be than the frame as it lies, or than the same unturned. */
#define REFIT_HANDICAP 0.75F
#define ANGLE_HANDICAP 0.99F

enum { ANGLES = 2 * ANGLE_STEPS + 1, MAX_CANDIDATES = 9 * ANGLES };

typedef struct {
  FgPlacement placement;
  float score;
} Candidate;

typedef struct {
  const FgPyramid *pyramids;
  int count;
  Candidate candidates[MAX_CANDIDATES];
} Search;

float fg_placement_magnification(const FgPlacement *placement) {
  return hypotf(placement->across[0], placement->across[1]);
}

static FgPoint centre_of(FlashgrainRect rect) {
  return (FgPoint){(float)rect.x + (float)rect.width / 2, (float)rect.y + (float)rect.height / 2};
}

static void add_candidates(Search *search, FgPlacement upright, float handicap) {
  for (int i = -ANGLE_STEPS; i <= ANGLE_STEPS; i++) {
    FgPlacement turned = upright;
    float angle = (float)i * ANGLE_STEP;
    turned.across = fg_placement_turn(&upright, (FgPoint){cosf(angle), sinf(angle)});
    search->candidates[search->count++] =
        (Candidate){turned, handicap * powf(ANGLE_HANDICAP, (float)ABS(i))};
  }
}

static void list_candidates(Search *search, FlashgrainRect photo, FlashgrainRect flash) {
  FgPoint centre = centre_of(photo), across = {1, 0};
  add_candidates(search, (FgPlacement){centre, centre, across}, 1);
  for (int turn = 0; turn < 4; turn++, across = (FgPoint){-across[1], across[0]}) {
    float by_width = (float)(turn % 2 ? flash.height : flash.width) / (float)photo.width;
    float by_height = (float)(turn % 2 ? flash.width : flash.height) / (float)photo.height;
    /* Either frame may be a crop of the other, but not the way 3:2 is of 2:3. */
    float mismatch = fabsf(logf(by_width / by_height));
    if (mismatch > 0.5F)
      continue;
    add_candidates(search, (FgPlacement){centre, centre_of(flash), across * by_width},
                   REFIT_HANDICAP);
    if (mismatch > 0.02F)
      add_candidates(search, (FgPlacement){centre, centre_of(flash), across * by_height},
                     REFIT_HANDICAP);
  }
}

static float correlate(const FgTexture *photo, const float *placed, gsize stride) {
  FgQuad sums = {0};
  for (gssize y = 0; y < photo->height; y++) {
    /* A sum of its own lets each row start before the last has ended. */
    FgQuad row = {0};
    for (int x = 0; x + 4 <= photo->width; x += 4)
      row += *(const FgQuad *)(photo->values + y * photo->width + x) *
             *(const FgQuad *)(placed + y * stride + x);
    sums += row;
  }
  return sums[0] + sums[1] + sums[2] + sums[3];
}

static gboolean try_shifts(int task, FgWorker *worker, gpointer data) {
  Search *search = data;
  Candidate *candidate = &search->candidates[task];
  FgPlacement *placement = &candidate->placement;
  const FgTexture *photo = &search->pyramids[0].levels[search->pyramids[0].count - 1];
  const FgTexture *flash =
      fg_pyramid_level(&search->pyramids[1], photo->step * fg_placement_magnification(placement));
  int reach = MIN((int)ceilf(SHIFT_SHARE * (float)MAX(photo->width, photo->height)), 12);
  gssize width = photo->width + 2 * reach, height = photo->height + 2 * reach;
  float *placed = fg_worker_scratch(worker, sizeof(float) * width * height);
  if (!placed)
    return FALSE;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      FgPoint at = (FgPoint){(float)(x - reach), (float)(y - reach)} + 0.5F;
      placed[y * width + x] =
          fg_texture_at(flash, fg_place(placement, photo->origin + at * photo->step));
    }
  FgPoint shift = {0};
  float best = correlate(photo, placed + reach * width + reach, width);
  for (int y = 0; y <= 2 * reach; y++)
    for (int x = 0; x <= 2 * reach; x++) {
      float score = correlate(photo, placed + y * width + x, width);
      if (score > best) {
        best = score;
        shift = (FgPoint){(float)(x - reach), (float)(y - reach)};
      }
    }
  placement->flash_centre += fg_placement_turn(placement, shift * photo->step);
  candidate->score *= best;
  return TRUE;
}

gboolean fg_find_placement(const FlashgrainRect bounds[2], const FgPyramid pyramids[2],
                           const FlashgrainRun *run, FgPlacement *best, GError **error) {
  Search search = {.pyramids = pyramids};
  list_candidates(&search, bounds[0], bounds[1]);
  if (!fg_parallel(search.count, try_shifts, &search, run, error))
    return FALSE;
  const Candidate *winner = &search.candidates[ANGLE_STEPS];
  for (int i = 0; i < search.count; i++)
    if (search.candidates[i].score > winner->score)
      winner = &search.candidates[i];
  *best = winner->placement;
  return TRUE;
}
