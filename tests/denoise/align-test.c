/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Alignment, on scenes whose true motion is known. */

#include "denoise/align.h"
#include "picture.h"

#include <math.h>

static const FlashgrainRect photo_rect = {0, 0, 480, 320};
static const FgPoint centre = {240, 160};

static FgPoint turned_and_shifted(FgPoint point) {
  const float cosine = 0.99756F, sine = 0.06976F;
  point -= centre;
  return centre + (FgPoint){cosine * point[0] - sine * point[1] + 24,
                            sine * point[0] + cosine * point[1] - 16};
}

static FgPoint with_parallax(FgPoint point) {
  FgPoint from = (point - centre) / 110;
  return point + (FgPoint){5, 1} * expf(-from[0] * from[0] - from[1] * from[1]) + 3;
}

static FgPoint upright_and_larger(FgPoint point) {
  return (FgPoint){point[1] / 1.5F + 4, 320 - point[0] / 1.5F};
}

static FgPoint upside_down_and_smaller(FgPoint point) {
  return 2 * (centre - point);
}

typedef struct {
  const char *name;
  FlashgrainRect flash_rect;
  View view;
  float most_error;
} Case;

static const Case cases[] = {
    {"/align/turned-and-shifted", {0, 0, 480, 320}, turned_and_shifted, 0.2F},
    {"/align/parallax", {0, 0, 480, 320}, with_parallax, 0.6F},
    {"/align/upright-and-larger", {0, 0, 480, 720}, upright_and_larger, 0.2F},
    {"/align/upside-down-and-smaller", {0, 0, 240, 160}, upside_down_and_smaller, 0.2F},
};

static gboolean align(const Picture *flash, FgWarp *warp) {
  g_autoptr(Picture) photo = picture_of_scene(photo_rect, 1, NULL, 0.12F);
  gboolean same_scene;
  g_assert_true(fg_align(&photo->source, &flash->source, NULL, warp, &same_scene, NULL));
  return same_scene;
}

static void assert_shows_the_scene(const Picture *flash, const FgWarp *warp, double scale) {
  FlashgrainRect part = {(int)(150 * scale), (int)(100 * scale), 30, 30};
  g_autoptr(Picture) warped = picture_new(part);
  FgWarped state = {&flash->source, warp, scale, FALSE};
  FlashgrainSource source = fg_warped_source(&state, photo_rect);
  source.read(&warped->buffer, source.data);
  int factor = (int)(1 / scale);
  g_autoptr(Picture) scene = picture_of_scene(photo_rect, 1, NULL, 0);
  for (int y = part.y; y < part.y + part.height; y++)
    for (int x = part.x; x < part.x + part.width; x++) {
      float sum = 0;
      for (int i = 0; i < factor * factor; i++)
        sum += *picture_pixel(scene, x * factor + i % factor, y * factor + i / factor);
      g_assert_cmpfloat_with_epsilon(*picture_pixel(warped, x, y), sum / (factor * factor), 0.06);
    }
}

static void finds_the_motion(gconstpointer data) {
  const Case *test = data;
  g_autoptr(Picture) flash = picture_of_scene(test->flash_rect, 1, test->view, 0);
  FgWarp warp;
  g_assert_true(align(flash, &warp));
  float error = 0, points = 0;
  for (int y = 40; y < 280; y += 10)
    for (int x = 40; x < 440; x += 10) {
      FgPoint point = {(float)x, (float)y}, miss = test->view(fg_warp_point(&warp, point)) - point;
      error += hypotf(miss[0], miss[1]);
      points++;
    }
  g_assert_cmpfloat(error / points, <, test->most_error);
  assert_shows_the_scene(flash, &warp, 1);
  assert_shows_the_scene(flash, &warp, 0.25);
  g_free(warp.nodes);
}

static void leaves_an_aligned_part_alone(void) {
  g_autoptr(Picture) flash = picture_of_scene((FlashgrainRect){130, -20, 400, 290}, 1, NULL, 0);
  FgWarp warp;
  g_assert_true(align(flash, &warp));
  g_assert_null(warp.nodes);
}

static FgPoint barely_shifted(FgPoint point) {
  return point + (FgPoint){0.7F, 0.55F};
}

static void leaves_a_slight_shift_to_the_fit(void) {
  g_autoptr(Picture) flash = picture_of_scene(photo_rect, 1, barely_shifted, 0);
  FgWarp warp;
  g_assert_true(align(flash, &warp));
  g_assert_null(warp.nodes);
}

static void rejects_another_scene(void) {
  g_autoptr(Picture) flash = picture_of_scene(photo_rect, 2, NULL, 0);
  FgWarp warp;
  g_assert_false(align(flash, &warp));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    g_test_add_data_func(cases[i].name, &cases[i], finds_the_motion);
  g_test_add_func("/align/aligned-part", leaves_an_aligned_part_alone);
  g_test_add_func("/align/slight-shift", leaves_a_slight_shift_to_the_fit);
  g_test_add_func("/align/another-scene", rejects_another_scene);
  return g_test_run();
}
