/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "pixels.h"

#include "common/colorspaces_inline_conversions.h"
#include "common/iop_profile.h"
#include "common/matrices.h"

/* A normally exposed frame has this share of its pixels below this much light. */
#define NORMAL_SHARE 0.95
#define NORMAL_LIGHT 0.5F
#define MAX_STOPS 6
#define SAMPLES_PER_SIDE 128

/* darktable does not note the curves of an image's own profile. */
static gboolean embedded_profile_is_linear(dt_imgid_t id) {
  const dt_image_t *image = fg_image_lock(id);
  cmsHPROFILE profile = cmsOpenProfileFromMem(image->profile, image->profile_size);
  fg_image_unlock(image);
  if (!profile)
    return FALSE;
  const cmsToneCurve *curve = cmsReadTag(profile, cmsSigGreenTRCTag);
  gboolean is_linear = curve && cmsIsToneCurveLinear(curve);
  cmsCloseProfile(profile);
  return is_linear;
}

static void set_primaries(FgColourSpace *space, const dt_colormatrix_t to_xyz) {
  dt_colormatrix_t to_core = {{0}}, from_core = {{0}};
  for (int in = 0; in < 3; in++) {
    const dt_aligned_pixel_t xyz = {to_xyz[0][in], to_xyz[1][in], to_xyz[2][in]};
    dt_XYZ_to_Rec709_D50(xyz, to_core[in]);
  }
  if (mat3SSEinv(from_core, to_core) != 0)
    return;
  for (int out = 0; out < 3; out++)
    for (int in = 0; in < 3; in++) {
      space->to_core[out][in] = to_core[in][out];
      space->from_core[out][in] = from_core[in][out];
    }
}

static gboolean is_sensor_rgb(const dt_dev_pixelpipe_iop_t *piece) {
  return dt_image_is_rawprepare_supported(&piece->pipe->image) &&
         piece->module->iop_order <
             dt_ioppr_get_iop_order(piece->module->dev->iop_order_list, "colorin", 0);
}

static FgColourSpace space_at(const dt_dev_pixelpipe_iop_t *piece) {
  FgColourSpace space = fg_colour_space();
  space.is_opaque = TRUE;
  /* A camera's matrix would pour the bright channels' noise into the dark ones, where the core's
   * curve turns it into a colour shift. */
  if (is_sensor_rgb(piece))
    return space;
  const dt_iop_order_iccprofile_info_t *profile =
      dt_ioppr_get_pipe_current_profile_info(piece->module, piece->pipe);
  space.is_linear = profile && (profile->type == DT_COLORSPACE_EMBEDDED_ICC
                                    ? embedded_profile_is_linear(piece->pipe->image.id)
                                    : !profile->nonlinearlut);
  if (space.is_linear && dt_is_valid_colormatrix(profile->matrix_in[0][0]))
    set_primaries(&space, profile->matrix_in);
  return space;
}

FgPixels fg_pixels(const dt_dev_pixelpipe_iop_t *piece, const void *data, const dt_iop_roi_t *roi) {
  return (FgPixels){
      .buffer = {(float *)data, (gsize)roi->width * 4, {roi->x, roi->y, roi->width, roi->height}},
      .space = space_at(piece),
      .kernels = fg_colour_kernels(fg_isa()),
  };
}

void fg_pixels_expose(FgPixels *pixels, float gain) {
  for (int out = 0; out < 3; out++)
    for (int in = 0; in < 3; in++) {
      pixels->space.to_core[out][in] *= gain;
      pixels->space.from_core[out][in] /= gain;
    }
}

static int compare_floats(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

float fg_pixels_normal_gain(const FgPixels *pixels, const dt_image_t *image) {
  if (!pixels->space.is_linear || dt_image_is_ldr(image))
    return 1;
  const FlashgrainRect frame = pixels->buffer.rect;
  g_autofree float *greens = g_new(float, SAMPLES_PER_SIDE *SAMPLES_PER_SIDE);
  gsize count = 0;
  for (int row = 0; row < SAMPLES_PER_SIDE; row++)
    for (int column = 0; column < SAMPLES_PER_SIDE; column++) {
      float green =
          fg_buffer_pixel(&pixels->buffer, frame.x + frame.width * column / SAMPLES_PER_SIDE,
                          frame.y + frame.height * row / SAMPLES_PER_SIDE)[1];
      greens[count++] = isfinite(green) ? green : 0;
    }
  qsort(greens, count, sizeof *greens, compare_floats);
  float light = greens[(gsize)(count * NORMAL_SHARE)];
  if (light <= 0)
    return 1;
  /* In half stops, so that small edits before the module leave it alone. */
  float stops = roundf(2 * log2f(NORMAL_LIGHT / light)) / 2;
  return exp2f(CLAMP(stops, -MAX_STOPS, MAX_STOPS));
}

static void read_pixels(const FlashgrainBuffer *region, gpointer data) {
  const FgPixels *pixels = data;
  fg_colour_convert(pixels->kernels->to_core, &pixels->space, &pixels->buffer, region,
                    region->rect);
}

static void write_pixels(const FlashgrainBuffer *region, gpointer data) {
  const FgPixels *pixels = data;
  fg_colour_convert(pixels->kernels->from_core, &pixels->space, region, &pixels->buffer,
                    region->rect);
}

FlashgrainSource fg_pixels_source(const FgPixels *pixels) {
  return (FlashgrainSource){pixels->buffer.rect, read_pixels, (gpointer)pixels};
}

FlashgrainSink fg_pixels_sink(const FgPixels *pixels) {
  return (FlashgrainSink){pixels->buffer.rect, write_pixels, (gpointer)pixels};
}

double fg_pixels_scale(const dt_dev_pixelpipe_iop_t *piece, const dt_iop_roi_t *roi) {
  return roi->scale / piece->iscale;
}
