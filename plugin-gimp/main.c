/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "procedures.h"

static const FgProcedure *const PROCEDURES[] = {&fg_denoise_procedure, &fg_match_procedure,
                                                &fg_exif_noise_procedure};

gboolean fg_refuse(GError **error, const char *message, GimpDrawable *drawable) {
  g_autofree char *name = gimp_item_get_name(GIMP_ITEM(drawable));
  g_set_error(error, GIMP_PLUG_IN_ERROR, 0, message, name);
  return FALSE;
}

gboolean fg_gimp_failed(GError **error) {
  g_set_error_literal(error, GIMP_PLUG_IN_ERROR, 0, gimp_pdb_get_last_error(gimp_get_pdb()));
  return FALSE;
}

static GimpValueArray *run(GimpProcedure *procedure, GimpRunMode mode,
                           G_GNUC_UNUSED GimpImage *image, GimpDrawable **drawables,
                           GimpProcedureConfig *config, gpointer data) {
  const FgProcedure *ours = data;
  if (!drawables || !drawables[0] || drawables[1])
    return gimp_procedure_new_return_values(
        procedure, GIMP_PDB_CALLING_ERROR,
        g_error_new_literal(GIMP_PLUG_IN_ERROR, 0, _("Select exactly one layer.")));

  gegl_init(NULL, NULL);
  gimp_plug_in_set_pdb_error_handler(gimp_get_plug_in(), GIMP_PDB_ERROR_HANDLER_PLUGIN);
  FgCall call = {procedure, config, mode, drawables[0]};
  GError *error = NULL;
  GimpPDBStatusType status = GIMP_PDB_SUCCESS;
  if (!ours->run(&call, &error))
    status = error ? GIMP_PDB_EXECUTION_ERROR : GIMP_PDB_CANCEL;
  return gimp_procedure_new_return_values(procedure, status, error);
}

static GList *query_procedures(G_GNUC_UNUSED GimpPlugIn *plug_in) {
  GList *names = NULL;
  for (gsize i = 0; i < G_N_ELEMENTS(PROCEDURES); i++)
    names = g_list_append(names, g_strdup(PROCEDURES[i]->name));
  return names;
}

static GimpProcedure *create_procedure(GimpPlugIn *plug_in, const char *name) {
  for (gsize i = 0; i < G_N_ELEMENTS(PROCEDURES); i++) {
    if (!g_str_equal(name, PROCEDURES[i]->name))
      continue;
    GimpProcedure *procedure = gimp_image_procedure_new(plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN,
                                                        run, (gpointer)PROCEDURES[i], NULL);
    gimp_procedure_set_image_types(procedure, "*");
    gimp_procedure_set_sensitivity_mask(procedure, GIMP_PROCEDURE_SENSITIVE_DRAWABLE);
    gimp_procedure_set_attribution(procedure, "Flashgrain", "GPL-3.0-or-later", "2027");
    PROCEDURES[i]->describe(procedure);
    return procedure;
  }
  return NULL;
}

typedef GimpPlugIn FgPlugIn;
typedef GimpPlugInClass FgPlugInClass;
G_DEFINE_TYPE(FgPlugIn, fg_plug_in, GIMP_TYPE_PLUG_IN)

static void fg_plug_in_class_init(FgPlugInClass *class) {
  class->query_procedures = query_procedures;
  class->create_procedure = create_procedure;
  class->set_i18n = NULL; /* libgimp would look for a catalogue in the plug-in's own folder */
}

static void fg_plug_in_init(G_GNUC_UNUSED FgPlugIn *self) {}

GIMP_MAIN(fg_plug_in_get_type())
