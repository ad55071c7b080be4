/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Times one job on float images in memory, and prints its seconds and extra memory as JSON.
 *
 * usage: library-timing PHOTO FLASH THREADS RUNS JOB...
 * A job is noise, denoise, alone (denoise without the flash frame), match, or the name of a GEGL
 * operation. */

#include <flashgrain.h>
#include <gegl.h>
#include <string.h>
#include <vips/vips.h>

typedef struct {
  FlashgrainBuffer photo, flash, result;
  FlashgrainRun run;
} Bench;

static FlashgrainBuffer new_buffer(FlashgrainRect rect) {
  gsize stride = 4 * (gsize)rect.width;
  FlashgrainBuffer buffer = {g_new(float, stride *rect.height), stride, rect};
  for (gsize i = 0; i < stride * rect.height; i++)
    buffer.pixels[i] = 1;
  return buffer;
}

static int copy_codes(VipsRegion *region, VipsRect *area, void *data) {
  const FlashgrainBuffer *buffer = data;
  for (int y = area->top; y < VIPS_RECT_BOTTOM(area); y++)
    for (int i = 0; i < 3 * area->width; i++)
      buffer->pixels[y * buffer->stride + i + i / 3] =
          (float)VIPS_REGION_ADDR(region, 0, y)[i] / 255;
  return 0;
}

/* 8-bit RGB. */
static FlashgrainBuffer load(const char *path) {
  VipsImage *image = vips_image_new_from_file(path, "access", VIPS_ACCESS_SEQUENTIAL, NULL);
  if (!image)
    vips_error_exit("%s", path);
  FlashgrainBuffer buffer = new_buffer((FlashgrainRect){0, 0, image->Xsize, image->Ysize});
  if (vips_sink_disc(image, copy_codes, &buffer))
    vips_error_exit("%s", path);
  g_object_unref(image);
  return buffer;
}

static void run_peer(const Bench *bench, const char *operation) {
  GeglRectangle rect = {0, 0, bench->photo.rect.width, bench->photo.rect.height};
  const Babl *format = babl_format("R'G'B'A float");
  g_autoptr(GeglBuffer) in = gegl_buffer_linear_new_from_data(bench->photo.pixels, format, &rect,
                                                              GEGL_AUTO_ROWSTRIDE, NULL, NULL);
  g_autoptr(GeglBuffer) out = gegl_buffer_linear_new_from_data(bench->result.pixels, format, &rect,
                                                               GEGL_AUTO_ROWSTRIDE, NULL, NULL);
  g_assert(gegl_has_operation(operation));
  gegl_render_op(in, out, operation, NULL);
}

static void run_job(const Bench *bench, const char *job, GError **error) {
  FlashgrainSource photo = flashgrain_buffer_source(&bench->photo);
  FlashgrainSource flash = flashgrain_buffer_source(&bench->flash);
  FlashgrainSink sink = flashgrain_buffer_sink(&bench->result);
  if (g_str_equal(job, "noise")) {
    FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
    g_autoptr(FlashgrainNoisePlan) plan = flashgrain_noise_plan(&settings, error);
    if (plan)
      flashgrain_noise_render(plan, &photo, 1, &sink, &bench->run, error);
  } else if (g_str_equal(job, "denoise") || g_str_equal(job, "alone")) {
    const FlashgrainSource *guide = g_str_equal(job, "alone") ? NULL : &flash;
    FlashgrainDenoiseSetup setup = flashgrain_denoise_setup_defaults();
    FlashgrainDenoiseSettings settings = flashgrain_denoise_defaults();
    g_autoptr(FlashgrainDenoisePlan) plan =
        flashgrain_denoise_analyse(&setup, &photo, guide, &bench->run, error);
    if (plan && flashgrain_denoise_notice(plan))
      g_error("%s", flashgrain_denoise_notice(plan));
    if (plan)
      flashgrain_denoise_render(plan, &settings, &photo, guide, 1, &sink, &bench->run, error);
  } else if (g_str_equal(job, "match")) {
    g_autoptr(FlashgrainMatcher) matcher = flashgrain_matcher_new();
    if (flashgrain_matcher_add(matcher, &photo, NULL, &bench->run, error))
      g_free(flashgrain_matcher_profile(matcher, &bench->run, error));
  } else {
    run_peer(bench, job);
  }
}

/* getrusage() would count the peak of the program that started this one. */
static long peak_megabytes(void) {
  g_autofree char *status = NULL;
  g_assert(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
  return (long)g_ascii_strtoll(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10) / 1000;
}

int main(int argc, char **argv) {
  if (argc < 6 || VIPS_INIT(argv[0]))
    vips_error_exit("usage: library-timing PHOTO FLASH THREADS RUNS JOB...");
  Bench bench = {load(argv[1]), load(argv[2]),
                 .run = {.threads = (int)g_ascii_strtoll(argv[3], NULL, 10)}};
  bench.result = new_buffer(bench.photo.rect);
  gegl_init(NULL, NULL);
  g_object_set(gegl_config(), "threads", bench.run.threads, NULL);
  long before = peak_megabytes(), extra = 0;
  for (int job = 5; job < argc; job++) {
    gint64 least = G_MAXINT64;
    for (gint64 run = g_ascii_strtoll(argv[4], NULL, 10); run > 0; run--) {
      g_autoptr(GError) error = NULL;
      gint64 start = g_get_monotonic_time();
      run_job(&bench, argv[job], &error);
      gint64 elapsed = g_get_monotonic_time() - start;
      least = MIN(least, elapsed);
      if (error)
        vips_error_exit("%s", error->message);
    }
    if (!g_str_has_prefix(argv[job], "gegl:"))
      extra = peak_megabytes() - before;
    g_print("%c\"%s\": %" G_GINT64_FORMAT "e-6", job == 5 ? '{' : ',', argv[job], least);
  }
  g_print(", \"megabytes\": %ld}\n", extra);
  return 0;
}
