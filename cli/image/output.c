/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "output.h"

#include "encode.h"

#include <string.h>

enum { SPAN = 256 };

static gboolean keeps_colour(const Input *input, const Format *format) {
  const Layout *layout = &input->layout;
  if (format->deepest == DEPTH_8 && layout->depth > DEPTH_8 && colour_is_linear(input->colour))
    return FALSE;
  return layout->model == MODEL_RGB ||
         (layout->model == MODEL_GREY ? format->has_grey : format->has_cmyk);
}

static void choose_layout(Output *output) {
  Layout *layout = &output->layout;
  *layout = output->input->layout;
  layout->depth = MIN(layout->depth, output->format->deepest);
  if (!output->format->has_orientation) {
    layout->width = output->input->source.bounds.width;
    layout->height = output->input->source.bounds.height;
    layout->orientation = 1;
  }
  if (!keeps_colour(output->input, output->format)) {
    layout->model = MIN(layout->model, MODEL_RGB);
    output->srgb = colour_new(NULL, layout->model);
  }
}

/* Takes the loss of a round trip back out, so that only the filter's change is applied. */
static void undo_round_trip(const Input *input, int x, int y, int count, float *pixels) {
  float original[4 * SPAN], returned[4 * SPAN];
  raster_get(input->raster, x, y, count, original);
  memcpy(returned, original, sizeof(float) * 4 * count);
  colour_to_core(input->colour, returned, count);
  colour_from_core(input->colour, returned, count);
  for (int i = 0; i < 4 * count; i++)
    pixels[i] += original[i] - returned[i];
}

static void write_span(const Output *output, int x, int y, int count, const float *rendered) {
  const Colour *colour = output->srgb ? output->srgb : output->input->colour;
  if (colour_is_the_cores(colour)) {
    raster_put(output->raster, x, y, count, rendered);
    return;
  }
  float pixels[4 * SPAN];
  memcpy(pixels, rendered, sizeof(float) * 4 * count);
  colour_from_core(colour, pixels, count);
  if (colour_is_lossy(colour) && !output->settings.is_overlay)
    undo_round_trip(output->input, x, y, count, pixels);
  raster_put(output->raster, x, y, count, pixels);
}

static void write_region(const FlashgrainBuffer *region, gpointer data) {
  const Output *output = data;
  const FlashgrainRect rect = region->rect;
  if (!task_is_ok(output->task))
    return;
  for (int y = 0; y < rect.height; y++)
    for (int x = 0; x < rect.width; x += SPAN)
      write_span(output, rect.x + x, rect.y + y, MIN(SPAN, rect.width - x),
                 region->pixels + y * region->stride + 4 * x);
  raster_mark_filled(output->raster, raster_stored_rect(output->raster, rect));
}

static gpointer run_encoder(gpointer data) {
  Output *output = data;
  GError *error = NULL;
  if (!encode(output, &error))
    task_fail(output->task, error);
  return NULL;
}

Output *output_open(Input *input, const char *path, const OutputSettings *settings) {
  g_autoptr(Output) output = g_new(Output, 1);
  *output = (Output){.task = input->task,
                     .input = input,
                     .format = format_of(path),
                     .settings = *settings,
                     .sink = {input->source.bounds, write_region, output}};
  choose_layout(output);
  GError *error = NULL;
  output->raster = raster_new(&output->layout, settings->in_place ? input->raster : NULL);
  if (output->raster)
    output->file = new_file_open(path, &error);
  else
    fail(&error, input->path, _("Not enough memory"));
  if (!output->file) {
    task_fail(input->task, error);
    return NULL;
  }
  if (output->layout.has_alpha && !output->format->has_alpha)
    report(_("%s: This format has no transparency, so the image is laid on white"), path);
  output->encoder = task_spawn(output->task, run_encoder, output);
  return g_steal_pointer(&output);
}

static gboolean complete_exif(const Output *output, GError **error) {
  const Input *input = output->input;
  return !output->format->exiv2_writes_exif || !input->exif->describes_photo ||
         exif_copy(input->path, output->file, output->layout.orientation, error);
}

void output_finish(Output *output) {
  if (!input_finish(output->input))
    return;
  if (output->encoder)
    g_clear_pointer(&output->encoder, g_thread_join);
  else
    run_encoder(output);
  /* Exiv2 holds the whole file in memory, so make room first. */
  g_clear_pointer(&output->raster, raster_free);
  g_clear_pointer(&output->input->raster, raster_free);
  GError *error = NULL;
  if (task_is_ok(output->task) &&
      !(complete_exif(output, &error) && new_file_commit(output->file, &error)))
    task_fail(output->task, error);
}

void output_free(Output *output) {
  if (output->raster)
    raster_abandon(output->raster);
  g_clear_pointer(&output->encoder, g_thread_join);
  g_clear_pointer(&output->file, new_file_free);
  g_clear_pointer(&output->raster, raster_free);
  g_clear_pointer(&output->srgb, colour_free);
  g_free(output);
}
