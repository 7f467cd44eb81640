/* The `match` section. */
#include "case/reader.h"
#include "case/well_data.h"

enum { MAX_PARAMETERS = 100 };

/* Each well's first measured rate. Without any, it is negative if a cut falls short of 1. */
static double *first_rates(Arena *arena, const ReservoirCase *reservoir) {
  const Matching *match = &reservoir->match;
  double *rates = arena_array(arena, (size_t)reservoir->well_count, sizeof *rates);
  for (const Measurement *at = match->measurements; at < match->measurements + match->count; at++) {
    rates[at->well] -= at->quantity == WELL_WATER_CUT && at->value < 1;
  }
  for (int k = match->count - 1; k >= 0; k--) {
    if (match->measurements[k].quantity == WELL_RATE) {
      rates[match->measurements[k].well] = match->measurements[k].value;
    }
  }
  return rates;
}

/* A cut says nothing while its well injects or is shut. */
static bool is_idle_cut(const Well *well, const Measurement *measurement, double measured_rate) {
  return measurement->quantity == WELL_WATER_CUT &&
         (well->by_rate ? evaluate(&well->given.program, 0, 0, measurement->time)
                        : measured_rate) >= 0;
}

static void keep_measurements(Reader *reader, const Setting *group) {
  ReservoirCase *reservoir = reader->spec->reservoir;
  Matching *match = &reservoir->match;
  const Measurement *const end = match->measurements + match->count;
  const double last = reader->spec->time.end;
  double *rates = first_rates(reader->arena, reservoir);
  match->count = 0;
  for (Measurement *at = match->measurements; at < end; at++) {
    const bool fitted = at->time <= match->until * (1 + 1e-12);
    at->time = fabs(at->time - last) < 1e-12 * last ? last : at->time;
    rates[at->well] = at->quantity == WELL_RATE ? at->value : rates[at->well];
    if (is_idle_cut(&reservoir->wells[at->well], at, rates[at->well])) {
      continue;
    }
    if (fitted && at->time > last) {
      refuse(reader, member(group, "data"),
             "%s:%d: t = %g lies beyond time.end; set a later one, or match.until", match->path,
             at->line, at->time);
    }
    match->left_out += at->time > last;
    match->fitted += fitted;
    if (at->time <= last) {
      match->measurements[match->count++] = *at;
    }
  }
  if (match->fitted == 0) {
    refuse(reader, member(group, "data"),
           "%s holds no measurement%s, other than what the case prescribes", match->path,
           isfinite(match->until) ? " up to match.until" : "");
  }
}

static void read_errors(Reader *reader, const Setting *setting, Matching *match) {
  const Setting *group = as_group(reader, setting, well_quantity_names);
  for (int q = 0; q < WELL_QUANTITIES; q++) {
    match->errors[q] = as_positive(reader, member(group, well_quantity_names[q]), 0);
  }
  for (int k = 0; k < match->count; k++) {
    required(reader, group, well_quantity_names[match->measurements[k].quantity]);
  }
}

static void read_parameter_list(Reader *reader, const Setting *list, Matching *match) {
  const Scope *scope = &reader->spec->scope;
  const char **names =
      arena_array(reader->arena, (size_t)scope->parameter_count + 1, sizeof *names);
  for (int k = 0; k < scope->parameter_count; k++) {
    names[k] = scope->parameters[k].name;
  }
  match->parameter_count = as_list(reader, list, MAX_PARAMETERS);
  if (match->parameter_count == 0 || scope->parameter_count == 0) {
    refuse(reader, list, "must name at least one of the case's 'parameters'");
  }
  match->parameters = arena_array(reader->arena, (size_t)match->parameter_count, sizeof(int));
  for (int k = 0; k < match->parameter_count; k++) {
    match->parameters[k] = as_choice(reader, &list->items[k], names);
    for (int other = 0; other < k; other++) {
      if (match->parameters[other] == match->parameters[k]) {
        refuse(reader, &list->items[k], "is named twice");
      }
    }
  }
}

static void read_method(Reader *reader, const Setting *group, Matching *match) {
  const GridAxis *grid = reader->spec->grid;
  const bool forward = as_choice(reader, member(group, "method"), NAMES("adjoint", "forward")) == 1;
  const Setting *prior = as_group(reader, member(group, "prior"), NAMES("deviation", "length"));
  match->deviation = as_positive(reader, member(prior, "deviation"), forward ? INFINITY : 1);
  match->length = as_positive(reader, member(prior, "length"),
                              qs_max(axis_length(&grid[0]), axis_length(&grid[1])) / 8);
  match->iterations = (int)as_count(reader, member(group, "iterations"), 0, 100000, 100);
  if (forward) {
    read_parameter_list(reader, required(reader, group, "parameters"), match);
  } else if (member(group, "parameters")) {
    refuse(reader, member(group, "parameters"),
           "the adjoint method matches each cell's permeability; for parameters, set method = "
           "\"forward\"");
  }
}

void read_match(Reader *reader, const Setting *setting) {
  const Setting *group =
      as_group(reader, setting,
               NAMES("data", "until", "errors", "prior", "method", "iterations", "parameters"));
  if (!group || !required(reader, group, "data")) {
    return;
  }
  ReservoirCase *reservoir = reader->spec->reservoir;
  Matching *match = &reservoir->match;
  const Timing *time = &reader->spec->time;
  if (time->steady > 0 || time->steps < INT64_MAX) {
    refuse(reader, group,
           "a match runs to time.end, so it cannot go with time.steps or time.steady");
  }
  match->until = as_at_least(reader, member(group, "until"), 0, INFINITY);
  const InputFile *input = read_input(reader, member(group, "data"), "data.csv");
  Error error = {0};
  if (input && !read_well_data(reader->arena, reservoir, input, &error)) {
    refuse(reader, member(group, "data"), "%s", error.message);
  } else if (input) {
    match->path = input->path;
    keep_measurements(reader, group);
  }
  read_errors(reader, required(reader, group, "errors"), match);
  read_method(reader, group, match);
}
