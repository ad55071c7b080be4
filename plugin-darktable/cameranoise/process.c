/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The camera noise module: its description, defaults and pixels. */

#include "frame.h"
#include "module.h"
#include "order.h"
#include "params.h"

int dt_module_mod_version(void) {
  return FG_PARAMS_VERSION;
}

const char *name(void) {
  return _("camera noise");
}

const char *aliases(void) {
  return _("flashgrain|grain|ISO|match noise");
}

const char **description(dt_iop_module_t *self) {
  return dt_iop_set_description(self, _("add the noise of a real camera, or of another photo"),
                                _("creative"), _("linear, RGB, display-referred"),
                                _("non-linear, RGB"), _("linear, RGB, display-referred"));
}

int default_group(void) {
  return IOP_GROUP_EFFECT | IOP_GROUP_EFFECTS;
}

static int camera_index(const char *id) {
  gsize count;
  const FlashgrainCamera *cameras = flashgrain_cameras(&count);
  for (gsize index = 0; index < count; index++)
    if (g_str_equal(cameras[index].id, id))
      return (int)index;
  return 0;
}

void init_global(dt_iop_module_so_t *self) {
  fg_module_register();
  fg_controls_describe(self, flashgrain_noise_controls);
  self->get_f("model_version")->Int.Default = FLASHGRAIN_NOISE_MODEL_VERSION;
  self->get_f("camera")->Int.Default = camera_index(flashgrain_noise_defaults().camera);
  fg_param_label(self, "camera", _("camera"));
  fg_param_label(self, "keep_tones", _("keep tones"));
  fg_param_label(self, "noise_only", _("noise only"));
  fg_param_label(self, "fixed_seed", _("same noise on every image"));
  fg_param_label(self, "seed", _("seed"));
}

void init_presets(dt_iop_module_so_t *self) {
  fg_add_preset(self, _("subtle"), "iso", 200);
  fg_add_preset(self, _("low light"), "iso", 3200);
  fg_add_preset(self, _("colorless"), "chroma", 0);
}

void reload_defaults(dt_iop_module_t *self) {
  fg_order_join(self);
  const dt_image_t *image = &self->dev->image_storage;
  FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
  flashgrain_noise_settings_from_exif(&settings, image->exif_maker, image->exif_model,
                                      image->exif_iso);
  FgNoiseParams *defaults = self->default_params;
  defaults->camera = camera_index(settings.camera);
  defaults->iso = settings.iso;
}

static FlashgrainNoisePlan *make_plan(const dt_dev_pixelpipe_iop_t *piece, GError **error) {
  const FgNoiseParams *params = piece->data;
  gsize camera_count;
  const FlashgrainCamera *cameras = flashgrain_cameras(&camera_count);
  g_autofree char *profile = g_strndup(params->profile, sizeof params->profile);

  FlashgrainNoiseSettings settings = flashgrain_noise_defaults();
  fg_controls_read(piece->module, flashgrain_noise_controls, params, &settings);
  settings.model_version = params->model_version;
  /* The core words the error for a camera that only a later release has. */
  settings.camera = (gsize)params->camera < camera_count ? cameras[params->camera].id : "?";
  settings.profile = profile;
  settings.seed = params->fixed_seed
                      ? (guint32)params->seed
                      : flashgrain_image_seed(params->seed, piece->pipe->image.filename);
  settings.keep_tones = params->keep_tones;
  settings.noise_only = params->noise_only;
  /* The screen and nearly every export hold integers, and all must show the same noise. */
  settings.clipped = TRUE;
  return flashgrain_noise_plan(&settings, error);
}

/* The core expects a shrunk image to be averaged over boxes. darktable shrinks exports with
 * Lanczos 3, which leaves as much noise as a box this much wider. */
static double box_scale(double scale) {
  const double lanczos_width = 1.127;
  return scale < 0.999 ? scale / lanczos_width : scale;
}

void process(dt_iop_module_t *self, dt_dev_pixelpipe_iop_t *piece, const void *const i,
             void *const o, const dt_iop_roi_t *const roi_in, const dt_iop_roi_t *const roi_out) {
  if (fg_frame_intercept(piece, i, o, roi_in, roi_out))
    return;
  const FgPixels input = fg_pixels(piece, i, roi_in), output = fg_pixels(piece, o, roi_out);
  const FlashgrainSource source = fg_pixels_source(&input);
  const FlashgrainSink sink = fg_pixels_sink(&output);
  const double scale = box_scale(fg_pixels_scale(piece, roi_in));
  const FlashgrainRun run = fg_pipe_run(piece->pipe);

  g_autoptr(GError) error = NULL;
  g_autoptr(FlashgrainNoisePlan) plan = make_plan(piece, &error);
  if (plan && flashgrain_noise_render(plan, &source, scale, &sink, &run, &error))
    fg_report(piece, NULL);
  else
    fg_fail(piece, error, i, o, roi_in, roi_out);
}
