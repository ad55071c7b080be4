/* SPDX-License-Identifier: GPL-3.0-or-later */

/* A plug-in that only copies its pixels: GIMP's own share of a plug-in's time. */

#include <libgimp/gimp.h>

static GimpValueArray *run(GimpProcedure *procedure, G_GNUC_UNUSED GimpRunMode mode,
                           G_GNUC_UNUSED GimpImage *image, GimpDrawable **drawables,
                           G_GNUC_UNUSED GimpProcedureConfig *config, G_GNUC_UNUSED gpointer data) {
  gegl_init(NULL, NULL);
  g_autoptr(GeglBuffer) pixels = gimp_drawable_get_buffer(drawables[0]);
  g_autoptr(GeglBuffer) shadow = gimp_drawable_get_shadow_buffer(drawables[0]);
  gegl_buffer_copy(pixels, NULL, GEGL_ABYSS_NONE, shadow, NULL);
  gegl_buffer_flush(shadow);
  gimp_drawable_merge_shadow(drawables[0], TRUE);
  return gimp_procedure_new_return_values(procedure, GIMP_PDB_SUCCESS, NULL);
}

static GList *query_procedures(G_GNUC_UNUSED GimpPlugIn *plug_in) {
  return g_list_append(NULL, g_strdup("plug-in-bench-copy"));
}

static GimpProcedure *create_procedure(GimpPlugIn *plug_in, const char *name) {
  return gimp_image_procedure_new(plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);
}

typedef GimpPlugIn BenchCopy;
typedef GimpPlugInClass BenchCopyClass;
G_DEFINE_TYPE(BenchCopy, bench_copy, GIMP_TYPE_PLUG_IN)

static void bench_copy_class_init(BenchCopyClass *class) {
  class->query_procedures = query_procedures;
  class->create_procedure = create_procedure;
  class->set_i18n = NULL;
}

static void bench_copy_init(G_GNUC_UNUSED BenchCopy *self) {}

GIMP_MAIN(bench_copy_get_type())
