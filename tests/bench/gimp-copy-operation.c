/* SPDX-License-Identifier: GPL-3.0-or-later */

/* bench:copy, a GEGL operation that only copies its pixels: GIMP's own share of a filter's time. */

#include <gegl-plugin.h>
#include <string.h>

typedef GeglOperationPointFilter BenchCopy;
typedef GeglOperationPointFilterClass BenchCopyClass;
G_DEFINE_DYNAMIC_TYPE(BenchCopy, bench_copy, GEGL_TYPE_OPERATION_POINT_FILTER)

static void prepare(GeglOperation *operation) {
  gegl_operation_set_format(operation, "input", babl_format("R'G'B'A float"));
  gegl_operation_set_format(operation, "output", babl_format("R'G'B'A float"));
}

static gboolean process(G_GNUC_UNUSED GeglOperation *operation, void *input, void *output,
                        glong pixels, G_GNUC_UNUSED const GeglRectangle *tile,
                        G_GNUC_UNUSED int level) {
  memmove(output, input, pixels * 4 * sizeof(float));
  return TRUE;
}

static void bench_copy_class_init(BenchCopyClass *class) {
  class->process = process;
  GEGL_OPERATION_CLASS(class)->prepare = prepare;
  gegl_operation_class_set_keys(GEGL_OPERATION_CLASS(class), "name", "bench:copy", "title", "Copy",
                                NULL);
}

static void bench_copy_class_finalize(G_GNUC_UNUSED BenchCopyClass *class) {}

static void bench_copy_init(G_GNUC_UNUSED BenchCopy *self) {}

G_MODULE_EXPORT const GeglModuleInfo *gegl_module_query(G_GNUC_UNUSED GTypeModule *module) {
  static const GeglModuleInfo info = {GEGL_MODULE_ABI_VERSION};
  return &info;
}

G_MODULE_EXPORT gboolean gegl_module_register(GTypeModule *module) {
  bench_copy_register_type(module);
  return TRUE;
}
