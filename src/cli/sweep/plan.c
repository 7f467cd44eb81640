#include "cli/sweep/plan.h"

#include "base/text.h"
#include "cli/common/naming.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RUNS = 10000 };

double number_in(const char *text) {
  char *end = NULL;
  const double number = strtod(text, &end);
  return end > text && !*end && isfinite(number) ? number : NAN;
}

static const char *trimmed(Arena *arena, const char *from, const char *to) {
  from += strspn(from, " ");
  while (to > from && to[-1] == ' ') {
    to--;
  }
  return arena_printf(arena, "%.*s", (int)(to - from), from);
}

/* At the marks outside brackets and quotes. */
static int split(Arena *arena, const char *text, char mark, const char ***parts) {
  *parts = arena_array(arena, strlen(text) + 1, sizeof **parts);
  int count = 0, depth = 0;
  bool quoted = false;
  for (const char *at = text, *start = text; at == text || at[-1]; at++) {
    quoted ^= *at == '"';
    depth += quoted || !*at ? 0 : !!strchr("([{", *at) - !!strchr(")]}", *at);
    if (!*at || (*at == mark && depth == 0 && !quoted)) {
      (*parts)[count++] = trimmed(arena, start, at);
      start = at + 1;
    }
  }
  return count;
}

/* Each value is rounded to what the user would have typed. */
static const char *fill_range(Arena *arena, const char *const *parts, SweptSetting *setting) {
  const double first = number_in(parts[0]), step = number_in(parts[2]);
  const double steps = floor((number_in(parts[1]) - first) / step + 1e-9);
  if (isnan(first + number_in(parts[1]) + step)) {
    return "FIRST:LAST:STEP takes three numbers, with a decimal point";
  }
  if (!(steps >= 0 && isfinite(steps))) {
    return "that STEP does not lead from FIRST to LAST";
  }
  setting->count = (int)fmin(steps, MAX_RUNS) + 1;
  setting->values = arena_array(arena, (size_t)setting->count, sizeof(char *));
  for (int k = 0; k < setting->count; k++) {
    const double value = first + k * step;
    setting->values[k] = arena_printf(arena, "%.13g", fabs(value) < 1e-9 * fabs(step) ? 0 : value);
  }
  return NULL;
}

/* Returns what is wrong, or NULL. */
static const char *read_setting(Arena *arena, const char *text, SweptSetting *setting) {
  const char *equals = strchr(text, '='), **parts = NULL;
  if (!equals || equals == text) {
    return "expected KEY=A,B,C or KEY=FIRST:LAST:STEP";
  }
  setting->key = trimmed(arena, text, equals);
  const int count = split(arena, equals + 1, ':', &parts);
  if (count > 1 && !strchr(equals, '?')) {
    return count == 3 ? fill_range(arena, parts, setting) : "a range is FIRST:LAST:STEP";
  }
  setting->count = split(arena, equals + 1, ',', &setting->values);
  for (int k = 0; k < setting->count; k++) {
    if (!*setting->values[k]) {
      return "a value is missing";
    }
  }
  return NULL;
}

static SweepRun plan_run(const Sweep *sweep, Arena *arena, const Options *options, int index) {
  const int given = options->override_count;
  SweepRun run = {"", .overrides = arena_array(
                          arena, (size_t)given + (size_t)sweep->setting_count + 1, sizeof(char *))};
  memcpy(run.overrides, options->overrides, (size_t)given * sizeof(char *));
  for (int k = 0; k < sweep->setting_count; k++) {
    const SweptSetting *setting = &sweep->settings[k];
    const char *assignment =
        arena_printf(arena, "%s=%s", setting->key, setting->values[place_in(setting, index)]);
    run.overrides[given + k] = assignment;
    run.label =
        arena_printf(arena, "%s%s%s", run.label, k > 0 ? "_" : "", label_of(arena, assignment));
  }
  return run;
}

bool plan_sweep(Sweep *sweep, Arena *arena, const Options *options, Error *error) {
  *sweep =
      (Sweep){file_stem(arena, options->operands[0]), options->over_count, 1,
              .settings = arena_array(arena, (size_t)options->over_count, sizeof(SweptSetting))};
  if (options->over_count == 0) {
    return set_error(error, EXIT_BAD_INPUT,
                     "sweep needs --over KEY=A,B,C or --over KEY=FIRST:LAST:STEP");
  }
  for (int k = sweep->setting_count - 1; k >= 0; k--) {
    SweptSetting *setting = &sweep->settings[k];
    const char *fault = read_setting(arena, options->over[k], setting);
    for (int later = k + 1; !fault && later < sweep->setting_count; later++) {
      fault =
          strcmp(sweep->settings[later].key, setting->key) == 0 ? "the KEY is swept twice" : NULL;
    }
    if (!fault && setting->count > MAX_RUNS / sweep->run_count) {
      fault = arena_printf(arena, "that makes more than the limit of %d runs", MAX_RUNS);
    }
    if (fault) {
      return set_error(error, EXIT_BAD_INPUT, "--over %s: %s", options->over[k], fault);
    }
    setting->stride = sweep->run_count;
    sweep->run_count *= setting->count;
  }
  sweep->runs = arena_array(arena, (size_t)sweep->run_count, sizeof(SweepRun));
  for (int k = 0; k < sweep->run_count && no_error(error); k++) {
    const char *label = (sweep->runs[k] = plan_run(sweep, arena, options, k)).label;
    for (int earlier = 0; earlier < k; earlier++) {
      if (strcmp(sweep->runs[earlier].label, label) == 0) {
        set_error(error, EXIT_BAD_INPUT, "--over: the run %s comes twice", label);
      }
    }
  }
  return no_error(error);
}
