/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Runs the flow's network on clean colours, one to a lane, and folds the controls into its curves.
 */

#include "noise/entry.h"
#include "noise/settings.h"

#define BLACK_OFFSET 0.03F
#define CURVE_LIMIT 2.F
/* Keeping tones moves the noise's centre at most this many deviations past black or white. */
#define VISIBLE_DEVIATIONS 0.75F
#define TINY 1e-9F
#define LEAST_DEVIATION 2e-5F

/* Expectations are sums over evenly spaced scores. */
enum { POINTS = 20 };

typedef struct {
  float score[POINTS], weight[POINTS];
} Quadrature;

typedef struct {
  vec mean, deviation;
} Spread;

static Quadrature gaussian_quadrature(void) {
  Quadrature rule;
  float total = 0;
  for (int i = 0; i < POINTS; i++) {
    rule.score[i] = 0.4F * (i - 0.5F * (POINTS - 1));
    total += rule.weight[i] = expf(-0.5F * rule.score[i] * rule.score[i]);
  }
  for (int i = 0; i < POINTS; i++)
    rule.weight[i] /= total;
  return rule;
}

static Spread spread_of(const Quadrature *rule, const vec values[POINTS]) {
  vec mean = {0}, variance = {0};
  for (int i = 0; i < POINTS; i++)
    mean += rule->weight[i] * values[i];
  for (int i = 0; i < POINTS; i++)
    variance += rule->weight[i] * (values[i] - mean) * (values[i] - mean);
  return (Spread){mean, vec_sqrt(variance)};
}

FG_INLINE vec clip_noise(vec noise, vec clean) {
  return vec_min(vec_max(noise, -clean), 1 - clean);
}

FG_INLINE vec luma_of(const vec colour[3]) {
  return fg_luma_weights[0] * colour[0] + fg_luma_weights[1] * colour[1] +
         fg_luma_weights[2] * colour[2];
}

static void apply_dense(const FgDense *layer, const vec *in, vec *out) {
  /* Several outputs at a time, so that no sum waits for itself. */
  enum { GROUP = 8 };
  for (int first = 0; first < layer->outputs; first += GROUP) {
    int rows[GROUP];
    vec sums[GROUP];
    for (int i = 0; i < GROUP; i++) {
      rows[i] = MIN(first + i, layer->outputs - 1);
      sums[i] = vec_of(layer->biases[rows[i]]);
    }
    for (int input = 0; input < layer->inputs; input++)
      for (int i = 0; i < GROUP; i++)
        sums[i] += layer->weights[rows[i] * layer->inputs + input] * in[input];
    for (int i = 0; i < GROUP; i++)
      out[rows[i]] = sums[i];
  }
}

FG_INLINE vec silu(vec value) {
  return value / (1 + vec_exp(-value));
}

FG_INLINE vec soft_limit(vec value) {
  return CURVE_LIMIT - 2 * CURVE_LIMIT / (1 + vec_exp(value * (2 / CURVE_LIMIT)));
}

/* How far one deviation of the sensor's noise moves a square-root encoding. */
static void sensor_scales(const FgFlow *flow, const FgLook *look, const vec colour[3],
                          vec scales[3]) {
  float shot = expf(look->log_shot), read = expf(look->log_read);
  for (int c = 0; c < 3; c++) {
    const float *terms = flow->colour + (look->phone * 3 + c) * 4;
    vec variance = vec_of(read * terms[3]), root = colour[c] + BLACK_OFFSET;
    for (int j = 0; j < 3; j++)
      variance += shot * terms[j] * (colour[j] + BLACK_OFFSET) * (colour[j] + BLACK_OFFSET);
    vec deviation = vec_sqrt(vec_clamp(variance, 0, 1e6F));
    scales[c] = deviation / (vec_sqrt(root * root + deviation) + root);
  }
}

static vec look_gain(const float log_gains[FG_LOOK_TONES], vec value) {
  vec sum = {0};
  for (int i = 0; i < FG_LOOK_TONES; i++)
    sum += log_gains[i] * vec_max(1 - vec_abs(value * (FG_LOOK_TONES - 1) - (float)i), vec_of(0));
  return vec_exp(sum);
}

/* outputs are the median, then the log slope at each knot. */
static void fill_curve(const vec *outputs, vec scale, float straightness, vec *curve) {
  vec before = {0},
      middle = straightness *
               soft_limit((outputs[FG_FLOW_KNOTS / 2] + outputs[FG_FLOW_KNOTS / 2 + 1]) / 2);
  for (int knot = 0; knot < FG_FLOW_KNOTS; knot++) {
    vec slope = scale * vec_exp(middle + (1 - straightness) * soft_limit(outputs[1 + knot]));
    curve[1 + knot] = slope - before;
    before = slope;
  }
  curve[0] = vec_of(0);
  curve[0] = scale * (1 - straightness) * soft_limit(outputs[0]) - curve_at(curve, vec_of(0));
}

/* Fills the mixing and the curves of an entry. */
static void condition(const FgFlow *flow, const FgLook *look, const vec clean[3], vec *entry) {
  vec colour[3], scales[3], features[FG_FLOW_FEATURES], luma = luma_of(clean);
  for (int c = 0; c < 3; c++)
    colour[c] = look->saturation * clean[c] + (1 - look->saturation) * luma;
  sensor_scales(flow, look, colour, scales);
  for (int c = 0; c < 3; c++) {
    features[c] = 4 * colour[c] - 2;
    features[3 + c] = 4 * vec_sqrt(colour[c]) - 2;
    features[6 + c] = 6 * scales[c] / (scales[c] + colour[c] + BLACK_OFFSET);
    features[9 + c] = 8 * scales[c];
  }
  vec first[FG_FLOW_MAX_WIDTH], second[FG_FLOW_MAX_WIDTH];
  vec curves[3 * (1 + FG_FLOW_KNOTS)] = {0}, mixing[9] = {0};
  int width = flow->first.outputs;
  apply_dense(&flow->first, features, first);
  for (int i = 0; i < width; i++)
    first[i] = silu(first[i] + flow->camera_bias[look->phone * width + i]);
  apply_dense(&flow->second, first, second);
  for (int i = 0; i < flow->second.outputs; i++)
    second[i] = silu(second[i]);
  apply_dense(&flow->curve, second, curves);
  if (look->mixed)
    apply_dense(&flow->mixing, second, mixing);
  for (int c = 0; c < 3; c++) {
    vec *channel = entry + c * FG_ENTRY_CHANNEL, own = vec_max(1 + mixing[4 * c], vec_of(0.05F));
    for (int i = 0; i < 2; i++)
      channel[FG_ENTRY_MIXING + i] = mixing[3 * c + (c + 1 + i) % 3] / own;
    fill_curve(curves + c * (1 + FG_FLOW_KNOTS),
               scales[c] * look_gain(look->log_gains[c], colour[c]), look->straightness,
               channel + FG_ENTRY_CURVE);
  }
}

static void sample_curve(const Quadrature *rule, const vec *entry, int c, vec clean,
                         vec noise[POINTS]) {
  const vec *curve = entry + c * FG_ENTRY_CHANNEL + FG_ENTRY_CURVE;
  for (int i = 0; i < POINTS; i++)
    noise[i] = apply_toe(curve_at(curve, vec_of(rule->score[i])), clean, FG_FLOW_TOE_SLOPE);
}

FG_INLINE vec smooth_step(vec value) {
  value = vec_clamp(value, 0, 1);
  return value * value * (3 - 2 * value);
}

static vec control_gain(const FlashgrainNoiseSettings *settings, const vec clean[3]) {
  vec from_middle = (luma_of(clean) - 0.5F) / 0.4F;
  return (float)settings->amount *
         ((float)settings->midtones +
          (float)(settings->shadows - settings->midtones) * smooth_step(-from_middle) +
          (float)(settings->highlights - settings->midtones) * smooth_step(from_middle));
}

/* The mean and deviation of one channel's noise after the luma and chroma amounts. */
static Spread balanced_spread(const vec *entry, const Spread spreads[3], const float balance[3],
                              const float covariance[3][3]) {
  vec mean = {0}, variance = {0}, weights[3] = {0};
  for (int c = 0; c < 3; c++) {
    vec row[3];
    mixing_row(entry, c, covariance, row);
    mean += balance[c] * spreads[c].mean;
    for (int j = 0; j < 3; j++)
      weights[j] += balance[c] * spreads[c].deviation * row[j];
  }
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      variance += weights[i] * covariance[i][j] * weights[j];
  vec gain = entry[FG_ENTRY_GAIN];
  return (Spread){gain * mean, gain * vec_sqrt(vec_max(variance, vec_of(0)))};
}

/* Zero-mean noise of this deviation, skewed as the channels that it is made from are. */
static void blend_shapes(const Quadrature *rule, vec noise[3][POINTS], const float balance[3],
                         vec deviation, vec blend[POINTS]) {
  for (int i = 0; i < POINTS; i++)
    blend[i] = fabsf(balance[0]) * noise[0][i] + fabsf(balance[1]) * noise[1][i] +
               fabsf(balance[2]) * noise[2][i];
  Spread spread = spread_of(rule, blend);
  vec stretch = deviation / (spread.deviation + TINY);
  for (int i = 0; i < POINTS; i++)
    blend[i] = (blend[i] - spread.mean) * stretch;
}

/* The mean that zero-mean noise needs so that clipping brings it back to zero (Newton's method). */
static vec mean_against_clipping(const Quadrature *rule, const vec noise[POINTS], vec clean,
                                 vec deviation) {
  vec mean = {0}, reach = VISIBLE_DEVIATIONS * deviation;
  for (int step = 0; step < 3; step++) {
    vec shift = {0}, unclipped = vec_of(1e-3F);
    for (int i = 0; i < POINTS; i++) {
      vec clipped = clip_noise(noise[i] + mean, clean);
      shift += rule->weight[i] * clipped;
      unclipped += vec_select(clipped == noise[i] + mean, vec_of(rule->weight[i]), vec_of(0));
    }
    mean = vec_min(vec_max(mean - shift / unclipped, -clean - reach), 1 - clean + reach);
  }
  return mean;
}

static void fill_offsets(const Quadrature *rule, const FlashgrainNoiseSettings *settings,
                         const float covariance[3][3], gboolean shrunk, const vec clean[3],
                         vec *entry) {
  float balance[3][3];
  vec noise[3][POINTS];
  Spread spreads[3];
  fg_noise_balance(settings, balance);
  for (int c = 0; c < 3; c++) {
    sample_curve(rule, entry, c, clean[c], noise[c]);
    spreads[c] = spread_of(rule, noise[c]);
  }
  for (int c = 0; c < 3; c++) {
    Spread natural = balanced_spread(entry, spreads, balance[c], covariance);
    vec balanced[POINTS];
    blend_shapes(rule, noise, balance[c], natural.deviation, balanced);
    Spread wanted = {settings->keep_tones ? vec_of(0) : natural.mean, natural.deviation};
    if (settings->keep_tones && settings->clipped)
      wanted.mean = mean_against_clipping(rule, balanced, clean[c], natural.deviation);
    vec *channel = entry + c * FG_ENTRY_CHANNEL;
    channel[FG_ENTRY_OFFSET] = wanted.mean - natural.mean;
    if (!shrunk)
      continue;
    if (settings->clipped) {
      for (int i = 0; i < POINTS; i++)
        balanced[i] = clip_noise(balanced[i] + wanted.mean, clean[c]);
      wanted = spread_of(rule, balanced);
    }
    memset(channel + FG_ENTRY_CURVE, 0, (1 + FG_FLOW_KNOTS) * sizeof(vec));
    channel[FG_ENTRY_CURVE + 1] =
        spreads[c].deviation * wanted.deviation / (natural.deviation + TINY);
    channel[FG_ENTRY_OFFSET] = wanted.mean;
  }
}

static void tabulate(const FgFlow *flow, const FgLook *look,
                     const FlashgrainNoiseSettings *settings, gboolean shrunk, int slice,
                     float *table) {
  Quadrature rule = gaussian_quadrature();
  float covariance[3][3];
  fg_filter_covariance(&look->filter, covariance);
  int end = MIN((slice + 1) * FG_TABLE_SLICE, FG_TABLE_NODES);
  for (int first = slice * FG_TABLE_SLICE; first < end; first += FG_LANES) {
    vec clean[3], entry[FG_ENTRY_SIZE] = {0};
    ivec node = first + __builtin_convertvector(vec_lane_numbers(), ivec);
    for (int c = 2; c >= 0; c--, node /= FG_TABLE_SIDE)
      clean[c] = table_value(__builtin_convertvector(node % FG_TABLE_SIDE, vec));
    condition(flow, look, clean, entry);
    entry[FG_ENTRY_GAIN] = control_gain(settings, clean);
    if (settings->keep_tones || shrunk)
      fill_offsets(&rule, settings, covariance, shrunk, clean, entry);
    for (int part = 0; part < FG_ENTRY_SIZE; part += FG_LANES) {
      vec_transpose(entry + part);
      for (int lane = 0; lane < FG_LANES; lane++)
        vec_store(table + (first + lane) * FG_ENTRY_SIZE + part, entry[part + lane]);
    }
  }
}

static void moments(const FgFlow *flow, const FgLook *look, const float (*colours)[3], int count,
                    FgMoments *out) {
  Quadrature rule = gaussian_quadrature();
  for (int first = 0; first < count; first += FG_LANES) {
    int lanes = MIN(FG_LANES, count - first);
    vec clean[3] = {0}, entry[FG_ENTRY_SIZE], noise[POINTS];
    for (int lane = 0; lane < lanes; lane++)
      for (int c = 0; c < 3; c++)
        clean[c][lane] = CLAMP(colours[first + lane][c], 0, 1);
    condition(flow, look, clean, entry);
    for (int c = 0; c < 3; c++) {
      vec covariance = {0};
      sample_curve(&rule, entry, c, clean[c], noise);
      for (int i = 0; i < POINTS; i++) {
        noise[i] = clip_noise(noise[i], clean[c]);
        covariance += rule.weight[i] * rule.score[i] * noise[i];
      }
      Spread spread = spread_of(&rule, noise);
      for (int lane = 0; lane < lanes; lane++) {
        out[first + lane].mean[c] = spread.mean[lane];
        out[first + lane].deviation[c] = spread.deviation[lane] + LEAST_DEVIATION;
        out[first + lane].linearity[c] =
            (covariance[lane] + TINY) / (spread.deviation[lane] + TINY);
      }
    }
  }
}

const FgCurveKernels FG_BUILD(fg_curve_kernels) = {tabulate, moments};
