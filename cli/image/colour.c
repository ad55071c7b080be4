/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "colour.h"

#include "curve.h"

#include <lcms2_plugin.h>

/* How far copies of one profile differ from each other. */
#define SAME_COLOUR 0.002

typedef struct {
  gboolean is_needed;
  Curve to_linear[3];
  float matrix[3][3];
  Curve from_linear[3];
  cmsHTRANSFORM lookup; /* in place of the rest, for a profile made of lookup tables */
} Conversion;

struct Colour {
  Model model;
  Conversion to_core, from_core;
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

/* Sets the matrix that leads from one set of primaries to another. */
static gboolean set_matrix(Conversion *conversion, const cmsMAT3 *from, const cmsMAT3 *to) {
  cmsMAT3 inverse, product;
  if (!_cmsMAT3inverse(to, &inverse))
    return FALSE;
  _cmsMAT3per(&product, &inverse, from);
  gboolean differs = FALSE;
  for (int i = 0; i < 9; i++)
    differs |= fabs(product.v[i / 3].n[i % 3] - (i % 4 == 0)) > SAME_COLOUR;
  for (int i = 0; i < 9; i++)
    conversion->matrix[i / 3][i % 3] = (float)(differs ? product.v[i / 3].n[i % 3] : i % 4 == 0);
  conversion->is_needed |= differs;
  return TRUE;
}

static gboolean curves_differ(const cmsToneCurve *curve, const cmsToneCurve *srgb) {
  for (int code = 0; code <= 255; code += 5) {
    const float wanted = cmsEvalToneCurveFloat(srgb, (float)code / 255);
    if (fabsf(cmsEvalToneCurveFloat(curve, (float)code / 255) - wanted) >
        SAME_COLOUR * (wanted + 0.05))
      return TRUE;
  }
  return FALSE;
}

static gboolean use_curves_and_matrix(Colour *colour, cmsHPROFILE profile, cmsHPROFILE srgb) {
  const gboolean is_grey = cmsGetColorSpace(profile) == cmsSigGrayData;
  Conversion *in = &colour->to_core, *out = &colour->from_core;
  cmsMAT3 own, core;
  if (!read_primaries(is_grey ? srgb : profile, &own) || !read_primaries(srgb, &core) ||
      !set_matrix(in, &own, &core) || !set_matrix(out, &core, &own))
    return FALSE;

  const cmsToneCurve *curves[3], *core_curve = cmsReadTag(srgb, cmsSigRedTRCTag);
  for (int i = 0; i < 3; i++) {
    curves[i] = cmsReadTag(profile, is_grey ? cmsSigGrayTRCTag : curve_tags[i]);
    if (!curves[i])
      return FALSE;
    if (curves_differ(curves[i], core_curve))
      in->is_needed = out->is_needed = TRUE;
    else
      curves[i] = core_curve;
  }
  if (colour->model == MODEL_GREY) {
    out->is_needed = TRUE;
    for (int i = 0; i < 9; i++)
      out->matrix[i / 3][i % 3] = (float)core.v[1].n[i % 3];
  }
  for (int i = 0; i < 3 && out->is_needed; i++) {
    curve_init_pair(curves[i], &in->to_linear[i], &out->from_linear[i]);
    curve_init_pair(core_curve, &out->to_linear[i], &in->from_linear[i]);
  }
  return TRUE;
}

static gboolean use_lookup(Colour *colour, cmsHPROFILE profile, cmsHPROFILE srgb) {
  const cmsUInt32Number type = colour->model == MODEL_CMYK ? TYPE_CMYK_16 : TYPE_RGBA_16;
  const cmsUInt32Number intent = INTENT_RELATIVE_COLORIMETRIC;
  const cmsUInt32Number flags = cmsFLAGS_BLACKPOINTCOMPENSATION | cmsFLAGS_NOCACHE;
  colour->to_core.lookup = cmsCreateTransform(profile, type, srgb, TYPE_RGBA_16, intent, flags);
  colour->from_core.lookup = cmsCreateTransform(srgb, TYPE_RGBA_16, profile, type, intent, flags);
  return colour->to_core.lookup && colour->from_core.lookup;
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
  cmsHPROFILE profile = open_profile(icc, model), srgb = cmsCreate_sRGBProfile();
  if (!(model != MODEL_CMYK && use_curves_and_matrix(colour, profile, srgb)) &&
      !use_lookup(colour, profile, srgb))
    g_clear_pointer(&colour, colour_free);
  cmsCloseProfile(profile);
  cmsCloseProfile(srgb);
  return colour;
}

static void clear_conversion(Conversion *conversion) {
  g_clear_pointer(&conversion->lookup, cmsDeleteTransform);
  for (int i = 0; i < 3; i++) {
    curve_clear(&conversion->to_linear[i]);
    curve_clear(&conversion->from_linear[i]);
  }
}

void colour_free(Colour *colour) {
  clear_conversion(&colour->to_core);
  clear_conversion(&colour->from_core);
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
  return colour->to_core.is_needed && curve_apply(&colour->to_core.to_linear[1], 0.5F) > 0.4F;
}

gboolean colour_is_lossy(const Colour *colour) {
  return colour->to_core.lookup != NULL;
}

static void look_up(cmsHTRANSFORM lookup, float *pixels, int count) {
  const int given = T_CHANNELS(cmsGetTransformInputFormat(lookup));
  const int made = T_CHANNELS(cmsGetTransformOutputFormat(lookup));
  for (float *pixel = pixels; pixel < pixels + 4 * count; pixel += 4) {
    guint16 codes[4];
    for (int i = 0; i < 4; i++)
      codes[i] = (guint16)(fminf(fmaxf(pixel[i], 0), 1) * G_MAXUINT16 + 0.5F);
    cmsDoTransform(lookup, codes, codes, 1);
    for (int i = 0; i < made; i++)
      pixel[i] = (float)codes[i] / G_MAXUINT16;
    if (given > made)
      pixel[3] = 1;
  }
}

static void convert(const Conversion *conversion, float *pixels, int count) {
  if (conversion->lookup) {
    look_up(conversion->lookup, pixels, count);
    return;
  }
  for (float *pixel = pixels; conversion->is_needed && pixel < pixels + 4 * count; pixel += 4) {
    float linear[3];
    for (int i = 0; i < 3; i++)
      linear[i] = curve_apply(&conversion->to_linear[i], pixel[i]);
    for (int i = 0; i < 3; i++) {
      const float *row = conversion->matrix[i];
      pixel[i] = curve_apply(&conversion->from_linear[i],
                             row[0] * linear[0] + row[1] * linear[1] + row[2] * linear[2]);
    }
  }
}

void colour_to_core(const Colour *colour, float *pixels, int count) {
  convert(&colour->to_core, pixels, count);
}

void colour_from_core(const Colour *colour, float *pixels, int count) {
  convert(&colour->from_core, pixels, count);
}
