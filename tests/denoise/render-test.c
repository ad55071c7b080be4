/* SPDX-License-Identifier: GPL-3.0-or-later */

/* What the public interface promises about regions, threads and unusual pixels. */

#include "picture.h"

#include <math.h>

#define ROUNDING 1e-4

typedef struct {
  Picture *photo, *flash;
  FlashgrainDenoisePlan *plan;
  FlashgrainDenoiseSettings settings;
} Pair;

static Pair pair_new(FlashgrainRect rect) {
  Pair pair = {picture_of_scene(rect, 1, NULL, 0.06F), picture_of_scene(rect, 1, NULL, 0), NULL,
               flashgrain_denoise_defaults()};
  FlashgrainDenoiseSetup setup = flashgrain_denoise_setup_defaults();
  pair.plan =
      flashgrain_denoise_analyse(&setup, &pair.photo->source, &pair.flash->source, NULL, NULL);
  g_assert_nonnull(pair.plan);
  g_assert_null(flashgrain_denoise_notice(pair.plan));
  return pair;
}

static void pair_clear(Pair *pair) {
  picture_free(pair->photo);
  picture_free(pair->flash);
  flashgrain_denoise_plan_unref(pair->plan);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)

static gboolean try_render(const Pair *pair, Picture *result, FlashgrainRun run, GError **error) {
  FlashgrainSink sink = flashgrain_buffer_sink(&result->buffer);
  return flashgrain_denoise_render(pair->plan, &pair->settings, &pair->photo->source,
                                   &pair->flash->source, 1, &sink, &run, error);
}

static Picture *render(const Pair *pair, FlashgrainRect region, int threads) {
  Picture *result = picture_new(region);
  g_assert_true(try_render(pair, result, (FlashgrainRun){.threads = threads}, NULL));
  return result;
}

static Picture *render_all(const Pair *pair) {
  return render(pair, pair->photo->buffer.rect, 0);
}

static void tiles_equal_the_untiled_image(void) {
  FlashgrainRect rect = {-37, 11, 181, 143};
  g_auto(Pair) pair = pair_new(rect);
  g_autoptr(Picture) whole = render_all(&pair);
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  for (int round = 0; round < 6; round++) {
    FlashgrainRect tile = {rect.x + g_rand_int_range(rand, -20, rect.width),
                           rect.y + g_rand_int_range(rand, -20, rect.height),
                           g_rand_int_range(rand, 21, 90), g_rand_int_range(rand, 21, 90)};
    g_autoptr(Picture) part = render(&pair, fg_rect_intersect(tile, rect), 1);
    g_assert_cmpfloat(picture_distance(part, whole), <, ROUNDING);
  }
}

static void the_margin_is_enough(void) {
  for (int turned = 0; turned < 2; turned++) {
    g_auto(Pair) pair = pair_new((FlashgrainRect){0, 0, turned ? 16 : 900, turned ? 900 : 16});
    pair.settings.show_trust = turned;
    FlashgrainRect region = {turned ? 0 : 447, turned ? 447 : 0, 16, 16};
    g_autoptr(Picture) whole = render_all(&pair);
    FlashgrainRect *bounds = &pair.photo->source.bounds;
    *bounds =
        fg_rect_intersect(*bounds, fg_rect_grow(region, flashgrain_denoise_margin(pair.plan)));
    g_assert_cmpint(MAX(bounds->width, bounds->height), <, 700);
    g_autoptr(Picture) part = render(&pair, region, 1);
    g_assert_cmpfloat(picture_distance(part, whole), <, ROUNDING);
  }
}

static void threads_change_no_byte(void) {
  g_auto(Pair) pair = pair_new((FlashgrainRect){0, 0, 5000, 3});
  g_autoptr(Picture) first = render(&pair, pair.photo->buffer.rect, 1);
  const int counts[] = {2, 7, 64};
  for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
    g_autoptr(Picture) other = render(&pair, pair.photo->buffer.rect, counts[i]);
    g_assert_cmpfloat(picture_distance(first, other), ==, 0);
  }
}

static void tiny_images_stay_near_their_pixels(void) {
  const FlashgrainRect rects[] = {{0, 0, 1, 1}, {5, -3, 1, 40}, {-9, 7, 40, 1}, {7, 7, 2, 3}};
  for (gsize i = 0; i < G_N_ELEMENTS(rects); i++) {
    g_auto(Pair) pair = pair_new(rects[i]);
    g_autoptr(Picture) result = render_all(&pair);
    g_assert_cmpfloat(picture_distance(result, pair.photo), <, 0.25);
  }
}

static void unusable_pixels_affect_no_other(void) {
  g_auto(Pair) pair = pair_new((FlashgrainRect){0, 0, 50, 40});
  float *spot = picture_pixel(pair.photo, 20, 20), *lit = picture_pixel(pair.flash, 30, 9);
  spot[3] = lit[3] = 0;
  picture_pixel(pair.photo, 5, 5)[3] = 0.25F;
  g_autoptr(Picture) hidden = render_all(&pair);
  g_assert_cmpmem(picture_pixel(hidden, 20, 20), 16, spot, 16);
  g_assert_cmpfloat(picture_pixel(hidden, 5, 5)[3], ==, 0.25F);
  const float faults[][2] = {{1e30F, 0}, {NAN, 1}, {INFINITY, 1}, {-INFINITY, 1}};
  for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
    spot[1] = lit[2] = faults[i][0];
    spot[3] = lit[3] = faults[i][1];
    g_autoptr(Picture) result = render_all(&pair);
    g_assert_cmpmem(picture_pixel(result, 20, 20), 16, spot, 16);
    *(FgQuad *)picture_pixel(result, 20, 20) = *(FgQuad *)picture_pixel(hidden, 20, 20);
    g_assert_cmpfloat(picture_distance(result, hidden), ==, 0);
  }
}

static void values_outside_the_gamut_survive(void) {
  const FgQuad colours[] = {{1.4F, 1.2F, 1.1F, 1}, {0.9F, -0.3F, 0.2F, 1}, {60, 9, 3, 1}};
  g_auto(Pair) pair = pair_new((FlashgrainRect){0, 0, 56, 56});
  for (gsize i = 0; i < G_N_ELEMENTS(colours); i++) {
    for (int y = 8; y < 48; y++)
      for (int x = 8; x < 48; x++)
        *(FgQuad *)picture_pixel(pair.photo, x, y) = colours[i];
    g_autoptr(Picture) result = render_all(&pair);
    for (int c = 0; c < 3; c++)
      g_assert_cmpfloat_with_epsilon(picture_pixel(result, 28, 28)[c], colours[i][c],
                                     0.025 * MAX(colours[i][c], 1));
  }
}

static void controls_at_zero_do_nothing(void) {
  g_auto(Pair) pair = pair_new((FlashgrainRect){0, 0, 40, 24});
  pair.settings.flash_detail = 0;
  g_autoptr(Picture) alone = render_all(&pair);
  pair.settings.flash_detail = 1e-6;
  g_autoptr(Picture) nearly_alone = render_all(&pair);
  g_assert_cmpfloat(picture_distance(alone, nearly_alone), <, ROUNDING);
  g_assert_cmpfloat(picture_distance(alone, pair.photo), >, 0.05);
  pair.settings.strength = 0;
  g_autoptr(Picture) untouched = render_all(&pair);
  g_assert_cmpfloat(picture_distance(untouched, pair.photo), ==, 0);
}

static gboolean refuse(G_GNUC_UNUSED double fraction, G_GNUC_UNUSED gpointer data) {
  return FALSE;
}

static void assert_fails(const Pair *pair, FlashgrainRect region, FlashgrainRun run, int code) {
  g_autoptr(Picture) result = picture_new(region);
  g_autoptr(GError) error = NULL;
  g_assert_false(try_render(pair, result, run, &error));
  g_assert_error(error, FLASHGRAIN_ERROR, code);
}

static void faults_are_reported(void) {
  FlashgrainRect rect = {0, 0, 16, 16};
  g_auto(Pair) pair = pair_new(rect);
  assert_fails(&pair, rect, (FlashgrainRun){.progress = refuse}, FLASHGRAIN_ERROR_CANCELLED);
  assert_fails(&pair, fg_rect_grow(rect, 1), (FlashgrainRun){0}, FLASHGRAIN_ERROR_SIZE);
  pair.settings.luma = NAN;
  assert_fails(&pair, rect, (FlashgrainRun){0}, FLASHGRAIN_ERROR_SETTING);
  FlashgrainDenoiseSetup newer = {.model_version = FLASHGRAIN_DENOISE_MODEL_VERSION + 1};
  g_assert_null(flashgrain_denoise_analyse(&newer, &pair.photo->source, NULL, NULL, NULL));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/large/tiles", tiles_equal_the_untiled_image);
  g_test_add_func("/large/margin", the_margin_is_enough);
  g_test_add_func("/small/threads", threads_change_no_byte);
  g_test_add_func("/small/tiny", tiny_images_stay_near_their_pixels);
  g_test_add_func("/small/unusable", unusable_pixels_affect_no_other);
  g_test_add_func("/small/gamut", values_outside_the_gamut_survive);
  g_test_add_func("/small/controls", controls_at_zero_do_nothing);
  g_test_add_func("/small/faults", faults_are_reported);
  return g_test_run();
}
