/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The flash denoise module: its description, defaults and pixels. */

#include "frame.h"
#include "gui.h"
#include "module.h"
#include "order.h"
#include "pair.h"

int dt_module_mod_version(void) {
  return FG_PARAMS_VERSION;
}

const char *name(void) {
  return _("flash denoise");
}

const char *aliases(void) {
  return _("flashgrain|noise reduction|no-flash");
}

const char **description(dt_iop_module_t *self) {
  return dt_iop_set_description(self, _("remove noise, guided by a flash photo of the same scene"),
                                _("corrective"), _("linear, RGB, scene-referred"),
                                _("non-linear, RGB"), _("linear, RGB, scene-referred"));
}

int default_group(void) {
  return IOP_GROUP_CORRECT | IOP_GROUP_TECHNICAL;
}

void init_global(dt_iop_module_so_t *self) {
  fg_module_register();
  fg_controls_describe(self, flashgrain_denoise_controls);
  self->get_f("model_version")->Int.Default = FLASHGRAIN_DENOISE_MODEL_VERSION;
  fg_param_label(self, "align", _("align"));
}

void init_presets(dt_iop_module_so_t *self) {
  fg_add_preset(self, _("keep some grain"), "luma", 0.7F);
  fg_add_preset(self, _("color noise only"), "luma", 0);
}

void cleanup_global(dt_iop_module_so_t *self) {
  fg_pair_flush();
}

void reload_defaults(dt_iop_module_t *self) {
  fg_order_join(self);
}

static gpointer measure_margin(gpointer is_guided) {
  float black[4] = {0, 0, 0, 1};
  const FlashgrainBuffer pixel = {black, 4, {0, 0, 1, 1}};
  const FlashgrainSource source = flashgrain_buffer_source(&pixel);
  FlashgrainDenoiseSetup setup = flashgrain_denoise_setup_defaults();
  setup.align = FALSE;
  g_autoptr(FlashgrainDenoisePlan) plan =
      flashgrain_denoise_analyse(&setup, &source, is_guided ? &source : NULL, NULL, NULL);
  return GINT_TO_POINTER(plan ? flashgrain_denoise_margin(plan) : 0);
}

/* darktable asks before there are pixels to plan from, and the margin does not depend on them. */
static int margin(const dt_dev_pixelpipe_iop_t *piece) {
  static GOnce once[2] = {G_ONCE_INIT, G_ONCE_INIT};
  const FgDenoiseParams *params = piece->data;
  const int is_guided = params->flash_file[0] != '\0';
  return GPOINTER_TO_INT(g_once(&once[is_guided], measure_margin, GINT_TO_POINTER(is_guided)));
}

void modify_roi_in(dt_iop_module_t *self, dt_dev_pixelpipe_iop_t *piece,
                   const dt_iop_roi_t *roi_out, dt_iop_roi_t *roi_in) {
  const FlashgrainRect wanted = {roi_out->x, roi_out->y, roi_out->width, roi_out->height};
  /* Rounding can make darktable want a pixel past the scaled image. */
  const FlashgrainRect image = {
      0, 0, MAX((int)(piece->buf_in.width * roi_out->scale), wanted.x + wanted.width),
      MAX((int)(piece->buf_in.height * roi_out->scale), wanted.y + wanted.height)};
  const FlashgrainRect needed = fg_rect_intersect(fg_rect_grow(wanted, margin(piece)), image);
  *roi_in = (dt_iop_roi_t){needed.x, needed.y, needed.width, needed.height, roi_out->scale};
}

void tiling_callback(dt_iop_module_t *self, dt_dev_pixelpipe_iop_t *piece,
                     const dt_iop_roi_t *roi_in, const dt_iop_roi_t *roi_out,
                     dt_develop_tiling_t *tiling) {
  default_tiling_callback(self, piece, roi_in, roi_out, tiling);
  tiling->overlap = margin(piece);
}

void process(dt_iop_module_t *self, dt_dev_pixelpipe_iop_t *piece, const void *const i,
             void *const o, const dt_iop_roi_t *const roi_in, const dt_iop_roi_t *const roi_out) {
  if (fg_frame_intercept(piece, i, o, roi_in, roi_out))
    return;
  FgPixels input = fg_pixels(piece, i, roi_in), output = fg_pixels(piece, o, roi_out);
  const double scale = fg_pixels_scale(piece, roi_in);
  g_autoptr(GError) error = NULL;
  const FgPair *pair = fg_pair_for(piece, &input, scale, &error);
  if (!pair) {
    fg_fail(piece, error, i, o, roi_in, roi_out);
    return;
  }
  fg_pixels_expose(&input, pair->gain);
  fg_pixels_expose(&output, pair->gain);

  FlashgrainDenoiseSettings settings = flashgrain_denoise_defaults();
  fg_controls_read(self, flashgrain_denoise_controls, piece->data, &settings);
  FlashgrainSink sink = fg_pixels_sink(&output);
  dt_iop_flashdenoise_gui_data_t *gui = self->gui_data;
  if (gui && piece->pipe->type & DT_DEV_PIXELPIPE_FULL) {
    g_atomic_pointer_set(&gui->notice, pair->notice);
    settings.show_trust = g_atomic_int_get(&gui->show_trust);
  }
  if (settings.show_trust) {
    piece->pipe->mask_display = DT_DEV_PIXELPIPE_DISPLAY_PASSTHRU;
    sink = flashgrain_buffer_sink(&output.buffer);
  }

  const FlashgrainSource photo = fg_pixels_source(&input);
  const FlashgrainSource flash = flashgrain_buffer_source(&pair->flash);
  const FlashgrainRun run = fg_pipe_run(piece->pipe);
  if (flashgrain_denoise_render(pair->plan, &settings, &photo, pair->flash.pixels ? &flash : NULL,
                                scale, &sink, &run, &error))
    fg_report(piece, pair->notice);
  else
    fg_fail(piece, error, i, o, roi_in, roi_out);
}
