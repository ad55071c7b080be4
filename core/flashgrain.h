/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* libflashgrain: camera noise and flash-guided denoising.
 *
 * Each filter makes an immutable plan, which threads may share and hosts may
 * cache, and renders any region of the image at any scale from it.
 *
 * A pixel is four floats: red, green and blue with sRGB's primaries and curve
 * (babl's "R'G'B'A float"), then straight alpha. Values outside 0..1 are kept.
 * Alpha is copied, and a pixel that is transparent or not finite affects no
 * other. */

#ifndef FLASHGRAIN_H
#define FLASHGRAIN_H

#include <glib.h>

G_BEGIN_DECLS

#ifndef FLASHGRAIN_API
#define FLASHGRAIN_API __attribute__((visibility("default")))
#endif

/* ---- Errors and limits ---- */

#define FLASHGRAIN_ERROR (flashgrain_error_quark())
FLASHGRAIN_API GQuark flashgrain_error_quark(void);

typedef enum {
  FLASHGRAIN_ERROR_SETTING,
  FLASHGRAIN_ERROR_WEIGHTS,
  FLASHGRAIN_ERROR_PROFILE,
  FLASHGRAIN_ERROR_UNMEASURABLE,
  FLASHGRAIN_ERROR_SIZE,
  FLASHGRAIN_ERROR_RESOURCES,
  FLASHGRAIN_ERROR_CANCELLED,
} FlashgrainError;

#define FLASHGRAIN_MAX_PIXELS 1000000000

/* Fails for an empty image, or one of more than FLASHGRAIN_MAX_PIXELS. */
FLASHGRAIN_API gboolean flashgrain_check_size(gint64 width, gint64 height, GError **error);

/* ---- Pixels ---- */

/* In absolute image coordinates, which may be negative. */
typedef struct {
  int x, y, width, height;
} FlashgrainRect;

typedef struct {
  float *pixels; /* the top left pixel of rect */
  gsize stride;  /* floats from one row to the next */
  FlashgrainRect rect;
} FlashgrainBuffer;

/* Fills or takes the pixels of region->rect. Several threads call it at once. */
typedef void (*FlashgrainPixelsFunc)(const FlashgrainBuffer *region, gpointer data);

typedef struct {
  FlashgrainRect bounds; /* nothing outside is read */
  FlashgrainPixelsFunc read;
  gpointer data;
} FlashgrainSource;

typedef struct {
  FlashgrainRect region; /* what to render; each pixel is written once */
  FlashgrainPixelsFunc write;
  gpointer data;
} FlashgrainSink;

/* Both borrow the buffer, which must outlive them. */
FLASHGRAIN_API FlashgrainSource flashgrain_buffer_source(const FlashgrainBuffer *buffer);
FLASHGRAIN_API FlashgrainSink flashgrain_buffer_sink(const FlashgrainBuffer *buffer);

/* From linear light to the core's encoding and back, in place and for any value. */
FLASHGRAIN_API void flashgrain_encode(const FlashgrainBuffer *buffer);
FLASHGRAIN_API void flashgrain_decode(const FlashgrainBuffer *buffer);

/* ---- Running ---- */

/* Called on the caller's thread with 0..1. FALSE cancels the work. */
typedef gboolean (*FlashgrainProgressFunc)(double fraction, gpointer data);

/* NULL or all zeros: every processor, no progress. No result depends on threads. */
typedef struct {
  int threads;
  FlashgrainProgressFunc progress;
  gpointer progress_data;
} FlashgrainRun;

/* ---- Controls ---- */

/* A slider, described once for every host. Label and tooltip are untranslated. */
typedef struct {
  const char *name; /* the option and property name */
  const char *label;
  const char *tooltip;
  double minimum, maximum, default_value;
  gsize offset; /* of its double in the settings struct */
} FlashgrainControl;

/* The user's language for a label, tooltip or camera name of this library. */
FLASHGRAIN_API const char *flashgrain_translate(const char *text);

/* ---- Camera noise ---- */

/* Hosts store this with an edit, so that later releases can render it as it was. */
#define FLASHGRAIN_NOISE_MODEL_VERSION 1

typedef struct {
  const char *id;
  const char *name;
} FlashgrainCamera;

/* Static. Later releases only append, so hosts may store an index. */
FLASHGRAIN_API const FlashgrainCamera *flashgrain_cameras(gsize *count);

/* Strings are borrowed until the plan is made. */
typedef struct {
  const char *camera;  /* an id from flashgrain_cameras() */
  const char *profile; /* a profile's text; unless NULL or empty it replaces camera and iso */
  const char *weights; /* a file name, or NULL for the built-in model */
  int model_version;
  guint32 seed;
  double iso;
  double amount, luma, chroma;
  double grain_size;
  double shadows, midtones, highlights;
  gboolean keep_tones; /* no mean shift */
  gboolean noise_only; /* the noise around 0.5, for a layer in Grain Merge mode */
  gboolean clipped;    /* the result will be stored as integers */
} FlashgrainNoiseSettings;

FLASHGRAIN_API FlashgrainNoiseSettings flashgrain_noise_defaults(void);
FLASHGRAIN_API const FlashgrainControl *flashgrain_noise_controls(gsize *count);

/* Sets camera and iso as far as the tags allow. A missing tag is NULL or 0. */
FLASHGRAIN_API void flashgrain_noise_settings_from_exif(FlashgrainNoiseSettings *settings,
                                                        const char *make, const char *model,
                                                        double iso);

/* The seed that one image of a set gets, from the set's seed and its file's base name. */
FLASHGRAIN_API guint32 flashgrain_image_seed(guint32 seed, const char *file_name);

typedef struct FlashgrainNoisePlan FlashgrainNoisePlan;

FLASHGRAIN_API FlashgrainNoisePlan *flashgrain_noise_plan(const FlashgrainNoiseSettings *settings,
                                                          GError **error);
FLASHGRAIN_API FlashgrainNoisePlan *flashgrain_noise_plan_ref(FlashgrainNoisePlan *plan);
FLASHGRAIN_API void flashgrain_noise_plan_unref(FlashgrainNoisePlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlashgrainNoisePlan, flashgrain_noise_plan_unref)

/* Source and sink are in pixels of the image shrunk by scale (1 is full size).
 * Noise needs no margin, and the two may share memory. */
FLASHGRAIN_API gboolean flashgrain_noise_render(const FlashgrainNoisePlan *plan,
                                                const FlashgrainSource *image, double scale,
                                                const FlashgrainSink *sink,
                                                const FlashgrainRun *run, GError **error);

/* Gathers the noise of one or more full-size photos into a profile. */
typedef struct FlashgrainMatcher FlashgrainMatcher;

FLASHGRAIN_API FlashgrainMatcher *flashgrain_matcher_new(void);
FLASHGRAIN_API void flashgrain_matcher_free(FlashgrainMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlashgrainMatcher, flashgrain_matcher_free)

/* Only opaque pixels count, so alpha can carry a selection. clean may be NULL. */
FLASHGRAIN_API gboolean flashgrain_matcher_add(FlashgrainMatcher *matcher,
                                               const FlashgrainSource *photo,
                                               const FlashgrainSource *clean,
                                               const FlashgrainRun *run, GError **error);

#define FLASHGRAIN_PROFILE_SIZE 4096 /* holds any profile and its terminator */

/* The profile's text, to be freed with g_free(). */
FLASHGRAIN_API char *flashgrain_matcher_profile(const FlashgrainMatcher *matcher,
                                                const FlashgrainRun *run, GError **error);

/* ---- Flash-guided denoising ---- */

#define FLASHGRAIN_DENOISE_MODEL_VERSION 1

/* What a plan depends on. */
typedef struct {
  const char *weights; /* a file name, or NULL for the built-in model */
  int model_version;
  gboolean align; /* FALSE: the frames' coordinates already agree */
} FlashgrainDenoiseSetup;

/* What can change between renders of one plan. */
typedef struct {
  double strength, luma, chroma;
  double flash_detail;
  gboolean show_trust; /* render where the flash frame was used, instead of the result */
} FlashgrainDenoiseSettings;

FLASHGRAIN_API FlashgrainDenoiseSetup flashgrain_denoise_setup_defaults(void);
FLASHGRAIN_API FlashgrainDenoiseSettings flashgrain_denoise_defaults(void);
FLASHGRAIN_API const FlashgrainControl *flashgrain_denoise_controls(gsize *count);

typedef struct FlashgrainDenoisePlan FlashgrainDenoisePlan;

/* Aligns the whole, full-size frames. flash may be NULL. Their bounds say where
 * they lie to begin with, as layer offsets do. The plan keeps neither source. */
FLASHGRAIN_API FlashgrainDenoisePlan *
flashgrain_denoise_analyse(const FlashgrainDenoiseSetup *setup, const FlashgrainSource *photo,
                           const FlashgrainSource *flash, const FlashgrainRun *run, GError **error);
FLASHGRAIN_API FlashgrainDenoisePlan *flashgrain_denoise_plan_ref(FlashgrainDenoisePlan *plan);
FLASHGRAIN_API void flashgrain_denoise_plan_unref(FlashgrainDenoisePlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlashgrainDenoisePlan, flashgrain_denoise_plan_unref)

/* Something to tell the user, such as why the flash frame is ignored: static,
 * translated text, or NULL. */
FLASHGRAIN_API const char *flashgrain_denoise_notice(const FlashgrainDenoisePlan *plan);

/* A region equals that crop of a full render, but for float rounding, if the source
 * reaches this many pixels past it, or to the image's edge, at any scale. */
FLASHGRAIN_API int flashgrain_denoise_margin(const FlashgrainDenoisePlan *plan);

/* photo and sink are in pixels of the image shrunk by scale, and must not share
 * memory. flash is always the full-size frame that was analysed. */
FLASHGRAIN_API gboolean flashgrain_denoise_render(const FlashgrainDenoisePlan *plan,
                                                  const FlashgrainDenoiseSettings *settings,
                                                  const FlashgrainSource *photo,
                                                  const FlashgrainSource *flash, double scale,
                                                  const FlashgrainSink *sink,
                                                  const FlashgrainRun *run, GError **error);

G_END_DECLS

#endif
