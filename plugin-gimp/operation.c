/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Renders the camera noise operation, and registers it with GEGL.
 *
 * It sets no "op-version": GIMP discards a saved filter whose op-version differs.
 * The model-version property carries the version instead. */

#include "operation.h"

#include <string.h>

typedef FgOperation FlashgrainCameraNoise;
typedef GeglOperationPointFilterClass FlashgrainCameraNoiseClass;

G_DEFINE_DYNAMIC_TYPE(FlashgrainCameraNoise, fg_camera_noise, GEGL_TYPE_OPERATION_POINT_FILTER)

/* ---- The plan ---- */

void fg_operation_drop_plan(FgOperation *self) {
  g_clear_pointer(&self->plan, flashgrain_noise_plan_unref);
  g_clear_error(&self->problem);
}

void fg_operation_make_plan(FgOperation *self) {
  if (self->plan || self->problem)
    return;
  gsize count;
  FlashgrainNoiseSettings settings = self->settings;
  settings.camera = flashgrain_cameras(&count)[self->camera].id;
  settings.profile = self->profile;
  self->plan = flashgrain_noise_plan(&settings, &self->problem);
  if (!self->plan)
    g_warning("%s", self->problem->message);
}

/* ---- The graph upstream ---- */

static GeglNode *producer_of(GeglNode *node) {
  return node && gegl_node_has_pad(node, "input")
             ? gegl_operation_get_source_node(gegl_node_get_gegl_operation(node), "input")
             : NULL;
}

static gboolean runs(GeglNode *node, const char *operation) {
  return node && g_strcmp0(gegl_node_get_operation(node), operation) == 0;
}

/* GIMP moves a selection's corner to (0, 0) and crops, which would move the grain. */
static void find_origin(FgOperation *self, GeglNode *node) {
  GeglNode *producer = producer_of(node);
  if (runs(producer, "gegl:crop") || runs(producer, "gegl:nop"))
    producer = producer_of(producer);
  double x = 0, y = 0;
  if (runs(producer, "gegl:translate"))
    gegl_node_get(producer, "x", &x, "y", &y, NULL);
  self->origin_x = (int)-x;
  self->origin_y = (int)-y;
}

/* Asks the start of the chain, since any filter in between hands on floats. */
static gboolean stores_integers(GeglNode *node) {
  for (GeglNode *producer; (producer = producer_of(node));)
    node = producer;
  const Babl *format = gegl_operation_get_format(gegl_node_get_gegl_operation(node), "output");
  return format && babl_get_name(babl_format_get_type(format, 0))[0] == 'u';
}

/* ---- Rendering ---- */

static void prepare(GeglOperation *operation) {
  const Babl *format = babl_format("R'G'B'A float");
  gegl_operation_set_format(operation, "input", format);
  gegl_operation_set_format(operation, "output", format);
}

/* Runs once for a request, before GEGL's threads share it out. */
static gboolean process_request(GeglOperation *operation, GeglOperationContext *context,
                                const char *pad, const GeglRectangle *region, int level) {
  FgOperation *self = (FgOperation *)operation;
  find_origin(self, operation->node);
  gboolean clipped = stores_integers(operation->node);
  if (clipped != self->settings.clipped)
    fg_operation_drop_plan(self);
  self->settings.clipped = clipped;
  fg_operation_make_plan(self);
  if (self->plan)
    return GEGL_OPERATION_CLASS(fg_camera_noise_parent_class)
        ->process(operation, context, pad, region, level);

  gegl_operation_context_take_object(context, pad,
                                     gegl_operation_context_dup_object(context, "input"));
  return TRUE;
}

static gboolean process_tile(GeglOperation *operation, void *input, void *output, glong pixels,
                             const GeglRectangle *tile, int level) {
  const FgOperation *self = (FgOperation *)operation;
  FlashgrainRect rect = {tile->x + (self->origin_x >> level), tile->y + (self->origin_y >> level),
                         tile->width, tile->height};
  FlashgrainBuffer clean = {input, (gsize)rect.width * 4, rect};
  FlashgrainBuffer noisy = {output, (gsize)rect.width * 4, rect};
  FlashgrainSource source = flashgrain_buffer_source(&clean);
  FlashgrainSink sink = flashgrain_buffer_sink(&noisy);
  FlashgrainRun run = {.threads = 1};
  g_autoptr(GError) error = NULL;

  if (flashgrain_noise_render(self->plan, &source, 1.0 / (1 << level), &sink, &run, &error))
    return TRUE;
  g_warning("%s", error->message);
  memmove(output, input, pixels * 4 * sizeof(float));
  return FALSE;
}

/* ---- The type and the module ---- */

static void finalize(GObject *object) {
  FgOperation *self = (FgOperation *)object;
  fg_operation_drop_plan(self);
  g_free(self->profile);
  G_OBJECT_CLASS(fg_camera_noise_parent_class)->finalize(object);
}

static void fg_camera_noise_init(FlashgrainCameraNoise *self) {
  self->settings = flashgrain_noise_defaults();
}

static void fg_camera_noise_class_init(FlashgrainCameraNoiseClass *class) {
  GObjectClass *object_class = G_OBJECT_CLASS(class);
  object_class->finalize = finalize;
  fg_operation_install_properties(object_class);

  GeglOperationClass *operation_class = GEGL_OPERATION_CLASS(class);
  operation_class->prepare = prepare;
  operation_class->process = process_request;
  class->process = process_tile;
  // clang-format off
  gegl_operation_class_set_keys(operation_class,
      "name", "flashgrain:camera-noise",
      "title", _("Camera Noise"),
      "description", _("Add the noise of a real camera"),
      "categories", "noise",
      "position-dependent", "true",
      "gimp:menu-path", "<Image>/Filters/Noise",
      "gimp:menu-label", _("Add Camera Noise…"),
      NULL);
  // clang-format on
}

static void fg_camera_noise_class_finalize(G_GNUC_UNUSED FlashgrainCameraNoiseClass *class) {}

G_MODULE_EXPORT const GeglModuleInfo *gegl_module_query(G_GNUC_UNUSED GTypeModule *module) {
  static const GeglModuleInfo info = {GEGL_MODULE_ABI_VERSION};
  return &info;
}

G_MODULE_EXPORT gboolean gegl_module_register(GTypeModule *module) {
  fg_operation_register_cameras(module);
  fg_camera_noise_register_type(module);
  return TRUE;
}
