/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "module.h"

#include "keeper.h"
#include "order.h"
#include "tabs.h"

/* It waits for the window, or the message would be gone before that shows. */
static gboolean ask_for_rebuild(gpointer unused) {
  if (gtk_main_level() == 0)
    return G_SOURCE_CONTINUE;
  dt_control_log(_("Flashgrain was built for darktable %s. Install it again to get its modules "
                   "and their edits back."),
                 FG_DARKTABLE_VERSION);
  return G_SOURCE_REMOVE;
}

/* darktable's own check passes between releases whose structs differ. So in any release but
 * the one we were built for, touch nothing and have it skip the module. */
int dt_module_dt_version(void) {
  if (g_str_equal(darktable_package_version, FG_DARKTABLE_VERSION))
    return DT_MODULE_VERSION;
  g_timeout_add_seconds(2, ask_for_rebuild, NULL);
  return 0;
}

dt_iop_colorspace_type_t default_colorspace(dt_iop_module_t *self, dt_dev_pixelpipe_t *pipe,
                                            dt_dev_pixelpipe_iop_t *piece) {
  return IOP_CS_RGB;
}

int flags(void) {
  return IOP_FLAGS_SUPPORTS_BLENDING | IOP_FLAGS_ALLOW_TILING | IOP_FLAGS_INCLUDE_IN_STYLES;
}

void fg_module_register(void) {
  /* Whichever module loads first does this for both. */
  if (fg_order_is_extended())
    return;
  fg_order_extend();
  fg_keeper_start();
  if (darktable.gui)
    fg_tabs_extend();
}

static dt_introspection_field_t *control_field(const dt_iop_module_so_t *module,
                                               const FlashgrainControl *control) {
  g_autofree char *param = g_strdelimit(g_strdup(control->name), "-", '_');
  return module->get_f(param);
}

/* darktable writes English in lower case. Other languages, and "ISO", keep their capitals. */
static const char *host_style(const char *english) {
  const char *translated = _(english);
  if (translated != english || g_ascii_isupper(english[1]))
    return translated;
  g_autofree char *lowered = g_strdup(english);
  lowered[0] = g_ascii_tolower(lowered[0]);
  return g_intern_string(lowered);
}

void fg_controls_describe(dt_iop_module_so_t *module, FgControlsFunc controls) {
  gsize count;
  for (const FlashgrainControl *control = controls(&count); count--; control++) {
    dt_introspection_field_t *field = control_field(module, control);
    field->header.description = host_style(control->label);
    field->Float.Min = control->minimum;
    field->Float.Max = control->maximum;
    field->Float.Default = control->default_value;
  }
}

void fg_controls_read(const dt_iop_module_t *self, FgControlsFunc controls, gconstpointer params,
                      gpointer settings) {
  gsize count;
  for (const FlashgrainControl *control = controls(&count); count--; control++)
    G_STRUCT_MEMBER(double, settings, control->offset) =
        G_STRUCT_MEMBER(float, params, control_field(self->so, control)->header.offset);
}

GtkWidget *fg_controls_add_slider(dt_iop_module_t *self, const FlashgrainControl *control) {
  GtkWidget *slider =
      dt_bauhaus_slider_from_params(self, control_field(self->so, control)->header.name);
  gtk_widget_set_tooltip_text(slider, host_style(control->tooltip));
  return slider;
}

void fg_param_label(dt_iop_module_so_t *module, const char *param, const char *label) {
  module->get_f(param)->header.description = label;
}

void fg_add_preset(dt_iop_module_so_t *module, const char *name, const char *param, float value) {
  dt_iop_module_t defaults = {.so = module};
  dt_iop_default_init(&defaults);
  *(float *)module->get_p(defaults.default_params, param) = value;
  /* The function, since the macro of that name in 5.4 takes literals only. */
  (dt_gui_presets_add_generic)(name, module->op, module->version(), defaults.default_params,
                               defaults.params_size, TRUE, DEVELOP_BLEND_CS_RGB_SCENE);
  free(defaults.params);
  free(defaults.default_params);
}

GtkWidget *fg_add_toggle(dt_iop_module_t *self, const char *param, const char *tooltip) {
  GtkWidget *toggle = dt_bauhaus_toggle_from_params(self, param);
  gtk_widget_set_tooltip_text(toggle, tooltip);
  return toggle;
}

static gboolean pipe_is_wanted(double fraction, gpointer pipe) {
  return !dt_atomic_get_int(&((dt_dev_pixelpipe_t *)pipe)->shutdown);
}

FlashgrainRun fg_pipe_run(dt_dev_pixelpipe_t *pipe) {
  return (FlashgrainRun){darktable.num_openmp_threads, pipe_is_wanted, pipe};
}

void fg_report(const dt_dev_pixelpipe_iop_t *piece, const char *text) {
  dt_iop_module_t *self = piece->module;
  if (piece->pipe->type & DT_DEV_PIXELPIPE_FULL) {
    dt_iop_set_module_trouble_message(self, text, text, NULL);
  } else if (text && piece->pipe->type & DT_DEV_PIXELPIPE_EXPORT) {
    dt_iop_set_module_trouble_message(self, text, text, text);
    dt_control_log("%s: %s: %s", piece->pipe->image.filename, self->name(), text);
  }
}

void fg_fail(const dt_dev_pixelpipe_iop_t *piece, const GError *error, const void *input,
             void *output, const dt_iop_roi_t *roi_in, const dt_iop_roi_t *roi_out) {
  dt_iop_copy_image_roi(output, input, 4, roi_in, roi_out);
  dt_dev_pixelpipe_invalidate_cacheline(piece->pipe, output);
  if (!g_error_matches(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_CANCELLED))
    fg_report(piece, error->message);
}
