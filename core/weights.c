/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "weights.h"

#include <glib/gi18n-lib.h>
#include <json-glib/json-glib.h>
#include <math.h>
#include <string.h>

enum {
  MAX_HEADER_BYTES = 1 << 20,
  MAX_HEADER_BRACKETS = 3000, /* three for each tensor */
  MAX_DIMENSIONS = 8,
};

typedef struct {
  int dimensions;
  gsize shape[MAX_DIMENSIONS];
  gsize count;
  gsize item_size;
  const guint8 *data;
} Tensor;

struct FgWeights {
  char *name;
  GBytes *bytes;
  GHashTable *tensors;
  GHashTable *metadata;
};

gboolean fg_weights_reject(const FgWeights *weights, const char *name, GError **error) {
  g_autofree char *printable = g_strescape(name, NULL);
  g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_WEIGHTS,
              _("The weights file %s is damaged: “%s” is missing or wrong"), weights->name,
              printable);
  return FALSE;
}

static gboolean holds(JsonNode *node, GType type) {
  return node && !JSON_NODE_HOLDS_NULL(node) && json_node_get_value_type(node) == type;
}

/* Returns how many sizes the array holds, or -1 if it is anything else. */
static int read_sizes(JsonNode *node, gsize *sizes, guint capacity) {
  if (!holds(node, JSON_TYPE_ARRAY))
    return -1;
  JsonArray *array = json_node_get_array(node);
  const guint length = json_array_get_length(array);
  if (length > capacity)
    return -1;
  for (guint i = 0; i < length; i++) {
    JsonNode *item = json_array_get_element(array, i);
    if (!holds(item, G_TYPE_INT64) || (guint64)json_node_get_int(item) > G_MAXINT)
      return -1;
    sizes[i] = json_node_get_int(item);
  }
  return (int)length;
}

static gsize item_size_of(JsonNode *dtype) {
  const char *name = holds(dtype, G_TYPE_STRING) ? json_node_get_string(dtype) : NULL;
  if (g_strcmp0(name, "F32") == 0)
    return 4;
  return g_strcmp0(name, "F16") == 0 ? 2 : 0;
}

static gboolean read_tensor(JsonObject *entry, const guint8 *data, gsize size, Tensor *tensor) {
  gsize offsets[2] = {0};
  tensor->item_size = item_size_of(json_object_get_member(entry, "dtype"));
  tensor->dimensions =
      read_sizes(json_object_get_member(entry, "shape"), tensor->shape, MAX_DIMENSIONS);
  if (!tensor->item_size || tensor->dimensions < 0 ||
      read_sizes(json_object_get_member(entry, "data_offsets"), offsets, 2) != 2 ||
      offsets[0] >= offsets[1] || offsets[1] > size)
    return FALSE;
  gsize bytes = tensor->item_size;
  for (int i = 0; i < tensor->dimensions; i++)
    if (!g_size_checked_mul(&bytes, bytes, tensor->shape[i]))
      return FALSE;
  tensor->count = bytes / tensor->item_size;
  tensor->data = data + offsets[0];
  return bytes == offsets[1] - offsets[0];
}

static void keep_metadata(G_GNUC_UNUSED JsonObject *object, const char *key, JsonNode *value,
                          gpointer metadata) {
  if (holds(value, G_TYPE_STRING))
    g_hash_table_insert(metadata, g_strdup(key), json_node_dup_string(value));
}

static gboolean read_entries(FgWeights *weights, JsonObject *header, const guint8 *data, gsize size,
                             GError **error) {
  JsonObjectIter entries;
  const char *name = NULL;
  JsonNode *entry = NULL;
  json_object_iter_init(&entries, header);
  while (json_object_iter_next(&entries, &name, &entry)) {
    if (!holds(entry, JSON_TYPE_OBJECT))
      return fg_weights_reject(weights, name, error);
    Tensor tensor = {0};
    if (g_str_equal(name, "__metadata__"))
      json_object_foreach_member(json_node_get_object(entry), keep_metadata, weights->metadata);
    else if (read_tensor(json_node_get_object(entry), data, size, &tensor))
      g_hash_table_insert(weights->tensors, g_strdup(name), g_memdup2(&tensor, sizeof tensor));
    else
      return fg_weights_reject(weights, name, error);
  }
  return TRUE;
}

/* json-glib recurses once for each open bracket, with no limit of its own. */
static gboolean is_shallow(const guint8 *json, gsize length) {
  gsize brackets = 0;
  for (gsize i = 0; i < length; i++)
    brackets += json[i] == '[' || json[i] == '{';
  return brackets <= MAX_HEADER_BRACKETS;
}

static gboolean read_header(FgWeights *weights, GError **error) {
  gsize size = 0;
  const guint8 *file = g_bytes_get_data(weights->bytes, &size);
  guint64 length = 0;
  if (size > sizeof length)
    memcpy(&length, file, sizeof length);
  length = GUINT64_FROM_LE(length);

  g_autoptr(JsonParser) parser = json_parser_new();
  if (length == 0 || length > MIN(size - sizeof length, MAX_HEADER_BYTES) ||
      file[sizeof length] != '{' || !is_shallow(file + sizeof length, length) ||
      !json_parser_load_from_data(parser, (const char *)file + sizeof length, (gssize)length,
                                  NULL) ||
      !holds(json_parser_get_root(parser), JSON_TYPE_OBJECT)) {
    g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_WEIGHTS,
                _("The weights file %s is damaged or is not a safetensors file"), weights->name);
    return FALSE;
  }
  const gsize start = sizeof length + length;
  return read_entries(weights, json_node_get_object(json_parser_get_root(parser)), file + start,
                      size - start, error);
}

FgWeights *fg_weights_from_bytes(GBytes *bytes, const char *name, GError **error) {
  g_autoptr(FgWeights) weights = g_new0(FgWeights, 1);
  weights->name = g_strdup(name);
  weights->bytes = g_bytes_ref(bytes);
  weights->tensors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  weights->metadata = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  return read_header(weights, error) ? g_steal_pointer(&weights) : NULL;
}

static GBytes *builtin_bytes(const char *name, GError **error) {
  for (const FgBuiltinModel *model = fg_builtin_models; model->name; model++)
    if (g_str_equal(model->name, name))
      return g_bytes_new_static(model->data, model->size);
  g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_WEIGHTS,
              _("This release has no built-in model “%s”"), name);
  return NULL;
}

static GBytes *file_bytes(const char *path, GError **error) {
  g_autoptr(GError) cause = NULL;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &cause);
  if (file)
    return g_mapped_file_get_bytes(file);
  g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_WEIGHTS, _("Cannot read the weights: %s"),
              cause->message);
  return NULL;
}

FgWeights *fg_weights_open(const char *path, const char *builtin, GError **error) {
  g_autoptr(GBytes) bytes = path ? file_bytes(path, error) : builtin_bytes(builtin, error);
  g_autofree char *name = g_filename_display_name(path ? path : builtin);
  return bytes ? fg_weights_from_bytes(bytes, name, error) : NULL;
}

void fg_weights_free(FgWeights *weights) {
  if (!weights)
    return;
  g_hash_table_unref(weights->metadata);
  g_hash_table_unref(weights->tensors);
  g_bytes_unref(weights->bytes);
  g_free(weights->name);
  g_free(weights);
}

const char *fg_weights_metadata(const FgWeights *weights, const char *key) {
  return g_hash_table_lookup(weights->metadata, key);
}

gboolean fg_weights_check_format(const FgWeights *weights, const char *kind, int version,
                                 GError **error) {
  g_autofree char *wanted = g_strdup_printf("%d", version);
  if (g_strcmp0(fg_weights_metadata(weights, "kind"), kind) == 0 &&
      g_strcmp0(fg_weights_metadata(weights, "version"), wanted) == 0)
    return TRUE;
  g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_WEIGHTS,
              _("The weights file %s does not hold a “%s” model of format version %d"),
              weights->name, kind, version);
  return FALSE;
}

gboolean fg_weights_has(const FgWeights *weights, const char *name) {
  return g_hash_table_contains(weights->tensors, name);
}

gboolean fg_weights_shape(const FgWeights *weights, const char *name, int dimensions, gsize *shape,
                          GError **error) {
  const Tensor *tensor = g_hash_table_lookup(weights->tensors, name);
  if (!tensor || tensor->dimensions != dimensions)
    return fg_weights_reject(weights, name, error);
  for (int i = 0; i < dimensions; i++)
    shape[i] = tensor->shape[i];
  return TRUE;
}

static float read_float32(const guint8 *bytes) {
  union {
    guint32 bits;
    float value;
  } number;
  memcpy(&number, bytes, sizeof number);
  number.bits = GUINT32_FROM_LE(number.bits);
  return number.value;
}

static float read_float16(const guint8 *bytes) {
  const int exponent = bytes[1] >> 2 & 31;
  const int significand = (exponent ? 1024 : 0) | (bytes[1] & 3) << 8 | bytes[0];
  const float magnitude = (float)significand * (float)(1U << MAX(exponent, 1)) * 0x1p-25F;
  if (exponent == 31)
    return NAN;
  return bytes[1] & 128 ? -magnitude : magnitude;
}

static gboolean read_values(Tensor tensor, float *restrict values) {
  gboolean finite = TRUE;
  for (gsize i = 0; i < tensor.count; i++)
    values[i] = tensor.item_size == 4 ? read_float32(tensor.data + 4 * i)
                                      : read_float16(tensor.data + 2 * i);
  for (gsize i = 0; i < tensor.count; i++)
    finite &= fabsf(values[i]) <= G_MAXFLOAT;
  return finite;
}

float *fg_weights_tensor(const FgWeights *weights, const char *name, int dimensions,
                         const gsize *shape, GError **error) {
  const Tensor *tensor = g_hash_table_lookup(weights->tensors, name);
  gboolean fits = tensor && tensor->dimensions == dimensions;
  for (int i = 0; fits && i < dimensions; i++)
    fits = tensor->shape[i] == shape[i];
  g_autofree float *values = fits ? g_try_new(float, tensor->count) : NULL;
  if (values && read_values(*tensor, values))
    return g_steal_pointer(&values);
  fg_weights_reject(weights, name, error);
  return NULL;
}
