/* A signal has two measures here: its rises through its mean, and its period.
 *
 * The period is the first lag at which the variance of s(t + lag) - s(t) dips close to zero. That
 * holds for any waveform, and a linear drift only shifts the difference's mean. */
#include "io/tables/period.h"

#include "quadsparse/loops.h"

enum { MAX_SAMPLES = 2048, FEWEST_SAMPLES = 8 };

static void resample(const TimedValue *series, size_t count, int samples, double *values) {
  const double start = series[0].time, span = series[count - 1].time - start;
  const TimedValue *a = series;
  for (int k = 0; k < samples; k++) {
    const double time = start + span * k / (samples - 1);
    while (a + 2 < series + count && a[1].time < time) {
      a++;
    }
    values[k] = a->value + (a[1].value - a->value) * (time - a->time) / (a[1].time - a->time);
  }
}

/* About the straight line that fits best. */
static double residual_variance(const double *values, int samples) {
  double sum = 0, square = 0, moment = 0;
  for (int k = 0; k < samples; k++) {
    const double value = values[k] - values[0];
    sum += value;
    square += value * value;
    moment += value * (k - (samples - 1) / 2.0);
  }
  const double spread = samples * ((double)samples * samples - 1) / 12;
  return (square - sum * sum / samples - moment * moment / spread) / samples;
}

static double difference_variance(const double *values, int samples, int lag) {
  const int count = samples - lag;
  double sum = 0, square = 0;
  for (int k = 0; k < count; k++) {
    const double difference = values[k + lag] - values[k] - (values[lag] - values[0]);
    sum += difference;
    square += difference * difference;
  }
  return (square - sum * sum / count) / count;
}

/* Not a number unless the signal repeats within two thirds of its span. */
static double repeat_period(const TimedValue *series, size_t count) {
  if (count < FEWEST_SAMPLES) {
    return NAN;
  }
  const int samples = count < MAX_SAMPLES ? (int)count : MAX_SAMPLES;
  double values[MAX_SAMPLES];
  resample(series, count, samples, values);
  /* A sine's peak is four times its variance. A ripple's stays far below the signal's. */
  const double least_peak = 0.5 * residual_variance(values, samples);
  double peak = 0, before = 0, here = 0, lowest = INFINITY, vertex = NAN;
  /* Noise puts false dips on a valley's slopes, so its lowest one counts. */
  for (int lag = 0; 3 * lag < 2 * samples && (isnan(vertex) || here < 0.5 * peak); lag++) {
    const double after = difference_variance(values, samples, lag + 1);
    if (peak > least_peak && here < qs_min(0.15 * peak, lowest) && here < before && here <= after) {
      lowest = here;
      vertex = lag + 0.5 * (before - after) / (before - 2 * here + after);
    }
    peak = qs_max(here, peak);
    before = here;
    here = after;
  }
  return vertex * (series[count - 1].time - series[0].time) / (samples - 1);
}

/* Of the signal above its mean, over the step that ends here. */
static double impulse(const TimedValue *at, double mean) {
  return (at->value - mean) * (at->time - at[-1].time);
}

/* The largest impulse between two crossings of the mean. */
static double largest_swing(const TimedValue *series, size_t count, double mean) {
  double swing = 0, largest = 0;
  for (size_t k = 1; k < count; k++) {
    const double step = impulse(&series[k], mean);
    swing = (step < 0) == (swing < 0) ? swing + step : step;
    largest = qs_max(fabs(swing), largest);
  }
  return largest;
}

typedef struct {
  int count;
  double first, last;
} Rises;

/* The times at which the signal rises through its mean. Ripples and spikes cross it too, so only
 * the deepest trough of the summed impulse counts, between a fall and a rise of some size. */
static Rises find_rises(const TimedValue *series, size_t count, double mean) {
  const double least_swing = 0.2 * largest_swing(series, count, mean);
  double first = 0, last = 0, retreat = 0; /* of the sum from its last peak or trough */
  int rises = 0, falls = 0;
  bool fallen = false;
  for (size_t k = 1; k < count; k++) {
    const TimedValue *a = &series[k - 1], *b = &series[k];
    if (fallen && retreat == 0 && a->value < mean && b->value >= mean) {
      last = a->time + (b->time - a->time) * (mean - a->value) / (b->value - a->value);
      rises = falls;
      first = rises == 1 ? last : first;
    }
    retreat = qs_max(retreat + (fallen ? 1 : -1) * impulse(&series[k], mean), 0);
    if (retreat > least_swing) {
      fallen = !fallen;
      falls += fallen;
      retreat = 0;
    }
  }
  return (Rises){rises, first, last};
}

/* The rises give the mean frequency even of an irregular signal. But a few of them are not enough
 * to count on, and a signal that drifts crosses its mean only for a part of the time. */
double main_frequency(const TimedValue *series, size_t count, double mean) {
  const Rises rises = find_rises(series, count, mean);
  const double frequency = rises.count >= 2 ? (rises.count - 1) / (rises.last - rises.first) : NAN;
  const double span = series[count - 1].time - series[0].time;
  const double period = repeat_period(series, count);
  const double mismatch = fabs(frequency * period - 1);
  const bool all_counted =
      rises.count >= FEWEST_PERIODS && rises.count + 1.5 > span / period && mismatch < 0.01;
  const bool ripple = mismatch > 0.3; /* repeats, where the rises follow the main swing */
  return all_counted || ripple || isnan(period) ? frequency : 1 / period;
}
