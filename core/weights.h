/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Reads safetensors files. Every failure is one FLASHGRAIN_ERROR_WEIGHTS that names the file. */

#ifndef FG_WEIGHTS_H
#define FG_WEIGHTS_H

#include "flashgrain.h"

typedef struct {
  const char *name; /* of the file in models/, less ".safetensors" */
  const char *data;
  gsize size;
} FgBuiltinModel;

/* Ends with a NULL name. */
extern const FgBuiltinModel fg_builtin_models[];

typedef struct FgWeights FgWeights;

/* The file at path, or the built-in model of that name where path is NULL. */
FgWeights *fg_weights_open(const char *path, const char *builtin, GError **error);
FgWeights *fg_weights_from_bytes(GBytes *bytes, const char *name, GError **error);
void fg_weights_free(FgWeights *weights);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FgWeights, fg_weights_free)

/* Fails unless the metadata's "kind" and "version" are these. */
gboolean fg_weights_check_format(const FgWeights *weights, const char *kind, int version,
                                 GError **error);

/* Borrowed, or NULL where the key is absent. */
const char *fg_weights_metadata(const FgWeights *weights, const char *key);

gboolean fg_weights_has(const FgWeights *weights, const char *name);

/* Fills shape, if the tensor has that many dimensions. */
gboolean fg_weights_shape(const FgWeights *weights, const char *name, int dimensions, gsize *shape,
                          GError **error);

/* A finite float32 or float16 tensor of this shape, as floats to be freed with g_free(). */
float *fg_weights_tensor(const FgWeights *weights, const char *name, int dimensions,
                         const gsize *shape, GError **error);

/* Reports a fault that the caller found at this tensor or metadata key. Returns FALSE. */
gboolean fg_weights_reject(const FgWeights *weights, const char *name, GError **error);

#endif
