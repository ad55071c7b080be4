/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "colour.h"

#include "colour/colour.h"
#include "curve.h"

#include <lcms2_plugin.h>

/* How far copies of one profile differ from each other. */
#define SAME_COLOUR 0.002

typedef enum { CURVE_SRGB, CURVE_LINEAR, CURVE_OTHER } CurveKind;

struct Colour {
  Model model;
  const FgColourKernels *kernels;
  FgColourSpace linear; /* the file's primaries */
  gboolean has_own_primaries;
  CurveKind curve_kind;
  Curve to_linear[3], from_linear[3]; /* for CURVE_OTHER */

  /* In place of all that, for a profile made of lookup tables. */
  cmsHTRANSFORM lookup_to_core, lookup_from_core;
};

static const cmsTagSignature curve_tags[] = {cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};

static gboolean read_primaries(cmsHPROFILE profile, cmsMAT3 *to_xyz) {
  static const cmsTagSignature tags[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                         cmsSigBlueColorantTag};
  for (int i = 0; i < 3; i++) {
    const cmsCIEXYZ *primary = cmsReadTag(profile, tags[i]);
    if (!primary)
      return FALSE;
    to_xyz->v[0].n[i] = primary->X;
    to_xyz->v[1].n[i] = primary->Y;
    to_xyz->v[2].n[i] = primary->Z;
  }
  return TRUE;
}

/* Sets the matrix that leads from one set of primaries to another, if they differ. */
static gboolean set_matrix(Colour *colour, float matrix[3][3], const cmsMAT3 *from,
                           const cmsMAT3 *to) {
  cmsMAT3 inverse, product;
  if (!_cmsMAT3inverse(to, &inverse))
    return FALSE;
  _cmsMAT3per(&product, &inverse, from);
  for (int i = 0; i < 9; i++)
    colour->has_own_primaries |= fabs(product.v[i / 3].n[i % 3] - (i % 4 == 0)) > SAME_COLOUR;
  for (int i = 0; i < 9 && colour->has_own_primaries; i++)
    matrix[i / 3][i % 3] = (float)product.v[i / 3].n[i % 3];
  return TRUE;
}

/* Where other is NULL, whether they are straight. */
static gboolean curves_match(const cmsToneCurve *const curves[3], const cmsToneCurve *other) {
  for (int code = 0; code <= 255; code += 5) {
    const float value = (float)code / 255;
    const float wanted = other ? cmsEvalToneCurveFloat(other, value) : value;
    for (int i = 0; i < 3; i++)
      if (fabsf(cmsEvalToneCurveFloat(curves[i], value) - wanted) > SAME_COLOUR * (wanted + 0.05))
        return FALSE;
  }
  return TRUE;
}

static gboolean use_curves_and_matrix(Colour *colour, cmsHPROFILE profile, cmsHPROFILE srgb) {
  const gboolean is_grey = cmsGetColorSpace(profile) == cmsSigGrayData;
  cmsMAT3 own, core;
  if (!read_primaries(is_grey ? srgb : profile, &own) || !read_primaries(srgb, &core) ||
      !set_matrix(colour, colour->linear.to_core, &own, &core) ||
      !set_matrix(colour, colour->linear.from_core, &core, &own))
    return FALSE;
  for (int i = 0; i < 9 && colour->model == MODEL_GREY; i++)
    colour->linear.from_core[i / 3][i % 3] = (float)core.v[1].n[i % 3];

  const cmsToneCurve *curves[3];
  for (int i = 0; i < 3; i++) {
    curves[i] = cmsReadTag(profile, is_grey ? cmsSigGrayTRCTag : curve_tags[i]);
    if (!curves[i])
      return FALSE;
  }
  if (!curves_match(curves, cmsReadTag(srgb, cmsSigRedTRCTag)))
    colour->curve_kind = curves_match(curves, NULL) ? CURVE_LINEAR : CURVE_OTHER;
  for (int i = 0; i < 3 && colour->curve_kind == CURVE_OTHER; i++)
    curve_init_pair(curves[i], &colour->to_linear[i], &colour->from_linear[i]);
  return TRUE;
}

static gboolean use_lookup(Colour *colour, cmsHPROFILE profile, cmsHPROFILE srgb) {
  const cmsUInt32Number type = colour->model == MODEL_CMYK ? TYPE_CMYK_16 : TYPE_RGBA_16;
  const cmsUInt32Number intent = INTENT_RELATIVE_COLORIMETRIC;
  const cmsUInt32Number flags = cmsFLAGS_BLACKPOINTCOMPENSATION | cmsFLAGS_NOCACHE;
  colour->lookup_to_core = cmsCreateTransform(profile, type, srgb, TYPE_RGBA_16, intent, flags);
  colour->lookup_from_core = cmsCreateTransform(srgb, TYPE_RGBA_16, profile, type, intent, flags);
  return colour->lookup_to_core && colour->lookup_from_core;
}

static cmsHPROFILE open_profile(GBytes *icc, Model model) {
  cmsHPROFILE profile =
      icc ? cmsOpenProfileFromMem(g_bytes_get_data(icc, NULL), g_bytes_get_size(icc)) : NULL;
  if (profile && cmsChannelsOf(cmsGetColorSpace(profile)) == (cmsUInt32Number)model)
    return profile;
  g_clear_pointer(&profile, cmsCloseProfile);
  return cmsCreate_sRGBProfile();
}

Colour *colour_new(GBytes *icc, Model model) {
  Colour *colour = g_new0(Colour, 1);
  colour->model = model;
  colour->kernels = fg_colour_kernels(fg_isa());
  colour->linear = fg_colour_space();
  cmsHPROFILE profile = open_profile(icc, model), srgb = cmsCreate_sRGBProfile();
  if (!(model != MODEL_CMYK && use_curves_and_matrix(colour, profile, srgb)) &&
      !use_lookup(colour, profile, srgb))
    g_clear_pointer(&colour, colour_free);
  cmsCloseProfile(profile);
  cmsCloseProfile(srgb);
  return colour;
}

void colour_free(Colour *colour) {
  g_clear_pointer(&colour->lookup_to_core, cmsDeleteTransform);
  g_clear_pointer(&colour->lookup_from_core, cmsDeleteTransform);
  for (int i = 0; i < 3; i++) {
    curve_clear(&colour->to_linear[i]);
    curve_clear(&colour->from_linear[i]);
  }
  g_free(colour);
}

GBytes *colour_adobe_rgb_profile(void) {
  const cmsCIExyY white = {0.3127, 0.3290, 1};
  const cmsCIExyYTRIPLE primaries = {{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};
  cmsToneCurve *gamma = cmsBuildGamma(NULL, 563.0 / 256);
  cmsHPROFILE profile =
      cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){gamma, gamma, gamma});
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile, NULL, &size);
  cmsICCHeader *icc = g_malloc(size);
  cmsSaveProfileToMem(profile, icc, &size);
  /* Today's date would make each run's output differ. */
  icc->date = (cmsDateTimeNumber){
      .year = GUINT16_TO_BE(1998), .month = GUINT16_TO_BE(1), .day = GUINT16_TO_BE(1)};
  cmsCloseProfile(profile);
  cmsFreeToneCurve(gamma);
  return g_bytes_new_take(icc, size);
}

gboolean colour_is_linear(const Colour *colour) {
  return colour->curve_kind == CURVE_LINEAR;
}

gboolean colour_is_lossy(const Colour *colour) {
  return colour->lookup_to_core != NULL;
}

static void look_up(cmsHTRANSFORM lookup, float *pixels, int count) {
  enum { SPAN = 1024 };
  const int given = T_CHANNELS(cmsGetTransformInputFormat(lookup));
  const int made = T_CHANNELS(cmsGetTransformOutputFormat(lookup));
  for (int left = 4 * count; left > 0; left -= SPAN, pixels += SPAN) {
    guint16 codes[SPAN];
    const int samples = MIN(left, SPAN);
    for (int i = 0; i < samples; i++)
      codes[i] = (guint16)((pixels[i] > 0 ? MIN(pixels[i], 1) : 0) * G_MAXUINT16 + 0.5F);
    cmsDoTransform(lookup, codes, codes, samples / 4);
    for (int i = 0; i < samples; i++)
      if (i % 4 < made)
        pixels[i] = (float)codes[i] / G_MAXUINT16;
      else if (given > made)
        pixels[i] = 1;
  }
}

static void apply_curves(const Colour *colour, const Curve curves[3], FgConvertFunc srgb_curve,
                         float *pixels, int count) {
  const FgColourSpace same_primaries = fg_colour_space();
  if (colour->curve_kind == CURVE_SRGB)
    srgb_curve(&same_primaries, pixels, pixels, count);
  for (int i = 0; i < 3 && colour->curve_kind == CURVE_OTHER; i++)
    curve_apply(&curves[i], pixels + i, 4, count);
}

static gboolean is_srgb(const Colour *colour) {
  return colour->curve_kind == CURVE_SRGB && !colour->has_own_primaries;
}

gboolean colour_is_the_cores(const Colour *colour) {
  return !colour_is_lossy(colour) && is_srgb(colour) && colour->model != MODEL_GREY;
}

void colour_to_core(const Colour *colour, float *pixels, int count) {
  if (colour->lookup_to_core) {
    look_up(colour->lookup_to_core, pixels, count);
  } else if (!is_srgb(colour)) {
    apply_curves(colour, colour->to_linear, colour->kernels->from_core, pixels, count);
    colour->kernels->to_core(&colour->linear, pixels, pixels, count);
  }
}

void colour_from_core(const Colour *colour, float *pixels, int count) {
  if (colour->lookup_from_core) {
    look_up(colour->lookup_from_core, pixels, count);
  } else if (!colour_is_the_cores(colour)) {
    colour->kernels->from_core(&colour->linear, pixels, pixels, count);
    apply_curves(colour, colour->from_linear, colour->kernels->to_core, pixels, count);
  }
}
