/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "denoise/align.h"

#include "denoise/motion.h"
#include "denoise/placement.h"
#include "kernels/fit.h"
#include "parallel.h"

#include <math.h>

/* Smaller frames hold too little to align or to tell apart, and are taken as they lie. */
#define LEAST_SIDE 64
/* The consistent-flash fit follows this many pixels, on average, as well as a warp can. Heavy noise
 * alone seems to move frames by up to 0.7, and a few corners much further. */
#define NEGLIGIBLE_MOTION 1.1
#define NEGLIGIBLE_SHARE 0.01
/* In the finest texture's pixels. */
#define SLIGHT_PARALLAX 0.4F
/* How much better the dense motion must correlate than the global one, to be kept. */
#define DENSE_HANDICAP 0.03F
#define SURE_CORRELATION 0.45F
#define LEAST_AGREEMENT 0.05F

/* Motion is what to add to a point of the photo before placing it. */
typedef struct {
  FgPyramid pyramids[2];
  FgPlacement placement;
  FgWarp global, dense;
  float agreement;
} Alignment;

static void alignment_clear(Alignment *alignment) {
  fg_pyramid_clear(&alignment->pyramids[0]);
  fg_pyramid_clear(&alignment->pyramids[1]);
  g_free(alignment->global.nodes);
  g_free(alignment->dense.nodes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Alignment, alignment_clear)

static int node_count(const FgWarp *grid) {
  return grid->columns * grid->rows;
}

static FgPoint node_place(const FgWarp *grid, int node) {
  int row = node / grid->columns;
  return grid->origin + grid->spacing * (FgPoint){(float)(node % grid->columns), (float)row};
}

static gboolean move_to_level(FgWarp *motion, const FgTexture *level) {
  FgWarp grid = {.origin = level->origin,
                 .spacing = FG_NODE_SPACING * level->step,
                 .columns = fg_ceil_div(level->width, FG_NODE_SPACING) + 1,
                 .rows = fg_ceil_div(level->height, FG_NODE_SPACING) + 1};
  grid.nodes = g_try_new0(FgPoint, node_count(&grid));
  for (int node = 0; grid.nodes && motion->nodes && node < node_count(&grid); node++)
    grid.nodes[node] = fg_warp_point(motion, node_place(&grid, node));
  g_free(motion->nodes);
  *motion = grid;
  return grid.nodes != NULL;
}

static FgWarp place_grid(const FgPlacement *placement, const FgWarp *motion, FgPoint *nodes) {
  FgWarp warp = *motion;
  warp.nodes = nodes;
  warp.magnification = fg_placement_magnification(placement);
  for (int node = 0; node < node_count(motion); node++)
    nodes[node] = fg_place(placement, node_place(motion, node) + motion->nodes[node]);
  return warp;
}

/* Each match's shift becomes its whole motion, in the level's pixels. */
static gboolean measure(const Alignment *alignment, const FgTexture *level, const FgWarp *motion,
                        const FlashgrainRun *run, FgMatch *matches, GError **error) {
  g_autofree FgPoint *nodes = g_try_new(FgPoint, node_count(motion));
  if (!nodes)
    return fg_out_of_memory(error);
  FgWarp warp = place_grid(&alignment->placement, motion, nodes);
  const FgTexture *flash =
      fg_pyramid_level(&alignment->pyramids[1], level->step * warp.magnification);
  if (!fg_match(level, flash, &warp, run, matches, error))
    return FALSE;
  for (int node = 0; node < node_count(motion); node++)
    matches[node].shift += motion->nodes[node] / level->step;
  return TRUE;
}

static void scale_motion(FgWarp *motion, float factor) {
  for (int node = 0; node < node_count(motion); node++)
    motion->nodes[node] *= factor;
}

/* The share of nodes that match well, and just where the global motion says. */
static float agreement(const FgMatch *matches, const FgWarp *global) {
  int agreeing = 0, textured = 0;
  for (int node = 0; node < node_count(global); node++) {
    FgPoint error = matches[node].shift - global->nodes[node];
    textured += matches[node].correlation != 0;
    agreeing += matches[node].correlation > SURE_CORRELATION &&
                matches[node].xx + matches[node].yy > 0 && hypotf(error[0], error[1]) < 0.7F;
  }
  /* The fit has enough freedom to satisfy a few by chance. */
  return (float)(agreeing - 6) / (float)MAX(textured, 1);
}

static gboolean refine(Alignment *alignment, const FgTexture *level, const FlashgrainRun *run,
                       GError **error) {
  FgWarp *global = &alignment->global, *dense = &alignment->dense;
  if (!move_to_level(global, level) || !move_to_level(dense, level))
    return fg_out_of_memory(error);
  int count = node_count(global);
  g_autofree FgMatch *matches = g_try_new(FgMatch, 2 * (gsize)count);
  if (!matches)
    return fg_out_of_memory(error);
  FgRunPart part;
  if (!measure(alignment, level, global, fg_run_part(&part, run, 0, 0.5), matches, error) ||
      !measure(alignment, level, dense, fg_run_part(&part, run, 0.5, 1), matches + count, error))
    return FALSE;
  for (int node = 0; node < count; node++)
    if (matches[count + node].correlation > matches[node].correlation + DENSE_HANDICAP)
      matches[node] = matches[count + node];
  scale_motion(global, 1 / level->step);
  fg_fit_global_motion(matches, global->columns, global->rows, global->nodes);
  fg_fit_dense_motion(matches, global->columns, global->rows, global->nodes, dense->nodes);
  alignment->agreement = MAX(alignment->agreement, agreement(matches, global));
  scale_motion(global, level->step);
  scale_motion(dense, level->step);
  return TRUE;
}

/* Lighting alone seems to move things a little, and following that would bend the flash frame. */
static void drop_slight_parallax(Alignment *alignment) {
  float slight = SLIGHT_PARALLAX * alignment->pyramids[0].levels->step;
  for (int node = 0; node < node_count(&alignment->dense); node++) {
    FgPoint extra = alignment->dense.nodes[node] - alignment->global.nodes[node];
    float share = CLAMP(hypotf(extra[0], extra[1]) / slight - 1, 0, 1);
    alignment->dense.nodes[node] = alignment->global.nodes[node] + share * extra;
  }
}

static gboolean is_negligible(const FgWarp *warp) {
  double total = 0, out_of_reach = 0;
  for (int node = 0; node < node_count(warp); node++) {
    FgPoint motion = warp->nodes[node] - node_place(warp, node);
    float distance = hypotf(motion[0], motion[1]);
    out_of_reach += distance > FG_FIT_RADIUS;
    total += distance;
  }
  return total < NEGLIGIBLE_MOTION * node_count(warp) &&
         out_of_reach < NEGLIGIBLE_SHARE * node_count(warp);
}

gboolean fg_align(const FlashgrainSource *photo, const FlashgrainSource *flash,
                  const FlashgrainRun *run, FgWarp *warp, gboolean *same_scene, GError **error) {
  const FlashgrainSource *frames[] = {photo, flash};
  const FlashgrainRect bounds[] = {photo->bounds, flash->bounds};
  *warp = (FgWarp){0};
  *same_scene = TRUE;
  if (MIN(MIN(bounds[0].width, bounds[0].height), MIN(bounds[1].width, bounds[1].height)) <
      LEAST_SIDE)
    return TRUE;
  g_auto(Alignment) alignment = {0};
  FgRunPart part;
  if (!fg_pyramids_build(frames, alignment.pyramids, fg_run_part(&part, run, 0, 0.7), error) ||
      !fg_find_placement(bounds, alignment.pyramids, fg_run_part(&part, run, 0.7, 0.72),
                         &alignment.placement, error))
    return FALSE;
  const FgPyramid *pyramid = &alignment.pyramids[0];
  /* The coarsest level is done twice, since the search leaves it furthest off. */
  for (int i = pyramid->count; i >= 0; i--) {
    double from = 0.72 + 0.28 * pow(0.25, i + 1), to = 0.72 + 0.28 * pow(0.25, i);
    if (!refine(&alignment, &pyramid->levels[MIN(i, pyramid->count - 1)],
                fg_run_part(&part, run, from, to), error))
      return FALSE;
  }
  *same_scene = alignment.agreement >= LEAST_AGREEMENT;
  drop_slight_parallax(&alignment);
  FgWarp found = place_grid(&alignment.placement, &alignment.dense, alignment.dense.nodes);
  if (*same_scene && !is_negligible(&found)) {
    *warp = found;
    alignment.dense.nodes = NULL;
  }
  return TRUE;
}
