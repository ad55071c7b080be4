/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Matches a look to photos, by turns measuring their noise and fitting the flow to it. */

#include "common.h"
#include "noise/match/measure.h"
#include "noise/profile.h"
#include "parallel.h"

#include <math.h>
#include <string.h>

#define ROUNDS 6
/* Until the levels fit, their errors look like texture, so only the last rounds take it out. */
#define PURE_ROUNDS 3
#define PHONE_ROUND 2

struct FlashgrainMatcher {
  FgBlocks blocks;
};

FlashgrainMatcher *flashgrain_matcher_new(void) {
  FlashgrainMatcher *matcher = g_new0(FlashgrainMatcher, 1);
  matcher->blocks.memory = fg_arena_new();
  return matcher;
}

void flashgrain_matcher_free(FlashgrainMatcher *matcher) {
  if (matcher)
    fg_arena_unref(matcher->blocks.memory);
  g_free(matcher);
}

gboolean flashgrain_matcher_add(FlashgrainMatcher *matcher, const FlashgrainSource *photo,
                                const FlashgrainSource *clean, const FlashgrainRun *run,
                                GError **error) {
  if (!fg_check_source(photo, error))
    return FALSE;
  if (clean && memcmp(&clean->bounds, &photo->bounds, sizeof photo->bounds) != 0) {
    g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SIZE,
                _("The clean version (%d x %d pixels) must cover exactly the photo (%d x %d)"),
                clean->bounds.width, clean->bounds.height, photo->bounds.width,
                photo->bounds.height);
    return FALSE;
  }
  return fg_blocks_gather(&matcher->blocks, photo, clean, run, error);
}

static void choose_phone(const FgLevels *levels, const FgFlow *flow, FgLook *look, int threads) {
  FgLook start = *look;
  double least = INFINITY;
  for (start.phone = 0; start.phone < FG_PHONES; start.phone++) {
    FgLook tried = start;
    double misfit = fg_levels_fit(levels, flow, &tried, 3, threads);
    if (misfit < least) {
      least = misfit;
      *look = tried;
    }
  }
}

static gboolean match(const FgBlocks *blocks, const FgFlow *flow, FgLook *look,
                      const FlashgrainRun *run, GError **error) {
  /* Any start will do. The measured spectrum takes the place of the colour mixing. */
  fg_flow_look(flow, 1, 800, look);
  look->mixed = FALSE;
  int threads = run ? run->threads : 0;
  g_autoptr(FgMeasure) measure = fg_measure_new(blocks, flow, look, threads);
  for (int round = 0; round < ROUNDS; round++) {
    FgRunPart part;
    if (!fg_measure_refine(measure, look, round >= ROUNDS - PURE_ROUNDS,
                           fg_run_part(&part, run, 1. * round / ROUNDS, (round + 1.) / ROUNDS),
                           error))
      return FALSE;
    look->straightness = fg_measure_levels(measure)->reduced;
    if (round == PHONE_ROUND)
      choose_phone(fg_measure_levels(measure), flow, look, threads);
    else
      fg_levels_fit(fg_measure_levels(measure), flow, look, 3, threads);
  }
  fg_measure_filter(measure, &look->filter);
  look->chroma = !fg_blocks_are_grey(blocks);
  return TRUE;
}

static char *unmeasurable(GError **error) {
  g_set_error_literal(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_UNMEASURABLE,
                      _("The reference has too little to measure: it needs an opaque area of "
                        "48 x 48 pixels that shows noise and is not black or white"));
  return NULL;
}

char *flashgrain_matcher_profile(const FlashgrainMatcher *matcher, const FlashgrainRun *run,
                                 GError **error) {
  if (matcher->blocks.count < FG_LEAST_BLOCKS)
    return unmeasurable(error);
  g_autoptr(FgWeights) weights = fg_weights_open(NULL, FG_FLOW_BUILTIN, error);
  g_autoptr(FgFlow) flow = weights ? fg_flow_load(weights, error) : NULL;
  FgLook look;
  if (!flow || !match(&matcher->blocks, flow, &look, run, error))
    return NULL;
  /* A drawn pattern, such as stripes, can leave a spectrum that no noise has. */
  g_autofree char *text = fg_profile_write(&look);
  return fg_profile_read(text, &look, NULL) ? g_steal_pointer(&text) : unmeasurable(error);
}
