/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The operation's properties, from which GIMP generates its dialog. Sliders and cameras
 * come from the core's tables, which gegl-op.h's macros cannot express. */

#include "operation.h"

/* The dialog shows them in this order. An XCF stores names, so the numbers may change. */
enum {
  PROP_CAMERA = 1,
  PROP_FIRST_CONTROL,
  PROP_SEED = 100,
  PROP_KEEP_TONES,
  PROP_NOISE_ONLY,
  PROP_PROFILE,
  PROP_HAS_PROFILE,
  PROP_PROBLEM,
  PROP_HAS_PROBLEM,
  PROP_MODEL_VERSION,
  PROP_END,
};

#define CAMERA_TYPE_NAME "FlashgrainCameraChoice"

static double *control_value(FgOperation *self, guint id) {
  gsize count;
  const FlashgrainControl *control = flashgrain_noise_controls(&count) + id - PROP_FIRST_CONTROL;
  return G_STRUCT_MEMBER_P(&self->settings, control->offset);
}

static gboolean has_profile(const FgOperation *self) {
  return self->profile && *self->profile;
}

static const char *problem_of(FgOperation *self) {
  /* The other properties keep to their ranges, so only these two can be refused. */
  if (has_profile(self) || self->settings.model_version != FLASHGRAIN_NOISE_MODEL_VERSION)
    fg_operation_make_plan(self);
  return self->problem ? self->problem->message : "";
}

static void notify_derived(GObject *object) {
  g_object_notify(object, "has-profile");
  g_object_notify(object, "problem");
  g_object_notify(object, "has-problem");
}

static void get_property(GObject *object, guint id, GValue *value, G_GNUC_UNUSED GParamSpec *spec) {
  FgOperation *self = (FgOperation *)object;
  switch (id) {
  case PROP_CAMERA:
    g_value_set_enum(value, self->camera);
    break;
  case PROP_SEED:
    g_value_set_uint(value, self->settings.seed);
    break;
  case PROP_KEEP_TONES:
    g_value_set_boolean(value, self->settings.keep_tones);
    break;
  case PROP_NOISE_ONLY:
    g_value_set_boolean(value, self->settings.noise_only);
    break;
  case PROP_PROFILE:
    g_value_set_string(value, self->profile);
    break;
  case PROP_HAS_PROFILE:
    g_value_set_boolean(value, has_profile(self));
    break;
  case PROP_PROBLEM:
    g_value_set_string(value, problem_of(self));
    break;
  case PROP_HAS_PROBLEM:
    g_value_set_boolean(value, *problem_of(self) != '\0');
    break;
  case PROP_MODEL_VERSION:
    g_value_set_int(value, self->settings.model_version);
    break;
  default:
    g_value_set_double(value, *control_value(self, id));
  }
}

static void set_property(GObject *object, guint id, const GValue *value,
                         G_GNUC_UNUSED GParamSpec *spec) {
  FgOperation *self = (FgOperation *)object;
  switch (id) {
  case PROP_CAMERA:
    self->camera = g_value_get_enum(value);
    break;
  case PROP_SEED:
    self->settings.seed = g_value_get_uint(value);
    break;
  case PROP_KEEP_TONES:
    self->settings.keep_tones = g_value_get_boolean(value);
    break;
  case PROP_NOISE_ONLY:
    self->settings.noise_only = g_value_get_boolean(value);
    break;
  case PROP_PROFILE:
    g_free(self->profile);
    self->profile = g_value_dup_string(value);
    notify_derived(object);
    break;
  case PROP_HAS_PROFILE:
  case PROP_PROBLEM:
  case PROP_HAS_PROBLEM:
    return; /* derived, and writable only because GIMP's dialog ignores read-only properties */
  case PROP_MODEL_VERSION:
    self->settings.model_version = g_value_get_int(value);
    notify_derived(object);
    break;
  default:
    /* An XCF keeps 32 bits of each number, and must give the same pixels again. */
    *control_value(self, id) = (float)g_value_get_double(value);
  }
  fg_operation_drop_plan(self);
}

#define FLAGS ((GParamFlags)(G_PARAM_READWRITE | G_PARAM_CONSTRUCT | GEGL_PARAM_PAD_INPUT))

/* GIMP's generated dialog reads these keys. */
static GParamSpec *with_key(GParamSpec *spec, const char *key, const char *value) {
  gegl_param_spec_set_property_key(spec, key, value);
  return spec;
}

static GParamSpec *hidden(GParamSpec *spec) {
  return with_key(spec, "visible", "0");
}

static GParamSpec *derived_flag(const char *name) {
  return hidden(
      g_param_spec_boolean(name, NULL, _("For the dialog. Setting it does nothing"), FALSE, FLAGS));
}

static GParamSpec *problem_spec(void) {
  GParamSpec *spec =
      g_param_spec_string("problem", _("No noise is added"),
                          _("Why the settings are refused. Setting it does nothing"), "", FLAGS);
  return with_key(with_key(spec, "error", "true"), "visible", "has-problem");
}

static GParamSpec *replaced_by_profile(GParamSpec *spec) {
  return with_key(spec, "visible", "! has-profile");
}

static GParamSpec *camera_spec(const char *default_id) {
  GType type = g_type_from_name(CAMERA_TYPE_NAME);
  g_autoptr(GEnumClass) cameras = g_type_class_ref(type);
  return replaced_by_profile(
      gegl_param_spec_enum("camera", _("Camera"), _("The camera whose noise to add"), type,
                           g_enum_get_value_by_nick(cameras, default_id)->value, FLAGS));
}

static GParamSpec *slider_spec(const FlashgrainControl *control) {
  gboolean is_iso = control->offset == G_STRUCT_OFFSET(FlashgrainNoiseSettings, iso);
  /* Lax, because an end of the range can come back from an XCF just outside it. */
  GParamSpec *spec = gegl_param_spec_double(
      control->name, _(control->label), _(control->tooltip), control->minimum, control->maximum,
      control->default_value, control->minimum, control->maximum, is_iso ? 3 : 1,
      FLAGS | G_PARAM_LAX_VALIDATION);
  gegl_param_spec_double_set_steps(GEGL_PARAM_SPEC_DOUBLE(spec), is_iso ? 50 : 0.01,
                                   is_iso ? 400 : 0.1);
  gegl_param_spec_double_set_digits(GEGL_PARAM_SPEC_DOUBLE(spec), is_iso ? 0 : 2);
  return is_iso ? replaced_by_profile(spec) : spec;
}

void fg_operation_install_properties(GObjectClass *class) {
  class->get_property = get_property;
  class->set_property = set_property;
  FlashgrainNoiseSettings defaults = flashgrain_noise_defaults();
  g_object_class_install_property(class, PROP_CAMERA, camera_spec(defaults.camera));

  gsize count;
  const FlashgrainControl *controls = flashgrain_noise_controls(&count);
  for (gsize i = 0; i < count; i++)
    g_object_class_install_property(class, PROP_FIRST_CONTROL + i, slider_spec(&controls[i]));

  GParamSpec *others[PROP_END] = {
      [PROP_SEED] =
          gegl_param_spec_seed("seed", _("Seed"), _("Each seed gives other grain"), FLAGS),
      [PROP_KEEP_TONES] = g_param_spec_boolean(
          "keep-tones", _("Keep tones"),
          _("Leave out the shift in brightness that comes with real noise"), TRUE, FLAGS),
      [PROP_NOISE_ONLY] = g_param_spec_boolean(
          "noise-only", _("Noise only"),
          _("Give the noise alone around middle grey, for a layer in Grain Merge mode"),
          defaults.noise_only, FLAGS),
      [PROP_PROFILE] =
          g_param_spec_string("profile", _("Profile"),
                              _("The text of a matched profile, which replaces camera and ISO. "
                                "Empty the field to use those again"),
                              "", FLAGS),
      [PROP_HAS_PROFILE] = derived_flag("has-profile"),
      [PROP_PROBLEM] = problem_spec(),
      [PROP_HAS_PROBLEM] = derived_flag("has-problem"),
      [PROP_MODEL_VERSION] = hidden(g_param_spec_int(
          "model-version", NULL, _("The version of the noise model that the filter was made with"),
          1, G_MAXINT, FLASHGRAIN_NOISE_MODEL_VERSION, FLAGS)),
  };
  for (guint id = PROP_SEED; id < PROP_END; id++)
    g_object_class_install_property(class, id, others[id]);
}

/* An XCF stores a camera's index, which the core keeps stable. GIMP shows the
 * values' names, and scripts give their nicks. */
void fg_operation_register_cameras(GTypeModule *module) {
  static GEnumValue *values;
  if (!values) {
    gsize count;
    const FlashgrainCamera *cameras = flashgrain_cameras(&count);
    values = g_new0(GEnumValue, count + 1);
    for (gsize i = 0; i < count; i++)
      values[i] = (GEnumValue){(int)i, _(cameras[i].name), cameras[i].id};
  }
  g_type_module_register_enum(module, CAMERA_TYPE_NAME, values);
}
