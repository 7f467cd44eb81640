/* rsbflow validate */
#include "base/text.h"
#include "cli/common/backend.h"
#include "cli/common/run_match.h"
#include "cli/common/signals.h"
#include "cli/validate/benchmarks.h"
#include "io/embedded.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROW "%-21s %-19s %-16s %-11s %-9s %-9s %-7s %s\n"

typedef struct {
  Arena arena;
  const Options *options;
  QsBackend backend;
  const char *root; /* of the runs' folders */
  int figures, misses;
} Validation;

/* From the nearer end of a range. */
static double error_of(const Figure *figure, double result) {
  const double nearest = result < figure->low    ? figure->low
                         : result > figure->high ? figure->high
                                                 : result;
  return figure->high == 0 ? result : (result - nearest) / nearest;
}

static void judge(Validation *validation, const Benchmark *benchmark, const Figure *figure,
                  RunResults *results) {
  Arena *arena = &results->arena;
  const double result = figure->measure(results, figure->subject, figure->which);
  const double error = error_of(figure, result), unit = figure->high == 0 ? 1 : 100;
  const bool settled =
      strcmp(summary_status(results->summary), "steady") == 0 || !benchmark->steady;
  const bool met = fabs(error) <= figure->tolerance && settled;
  const char *sign = figure->high == 0 ? "" : "%";
  printf(ROW, benchmark->name, figure->quantity,
         figure->low < figure->high ? arena_printf(arena, "%g to %g", figure->low, figure->high)
                                    : arena_printf(arena, "%g", figure->low),
         isnan(result) ? "none" : arena_printf(arena, "%g", result),
         isnan(result) ? "none" : arena_printf(arena, "%+.2g%s", unit * error, sign),
         arena_printf(arena, "%g%s", unit * figure->tolerance, sign), met ? "ok" : "MISSED",
         figure->source);
  validation->figures++;
  validation->misses += !met;
}

static void remove_folder(const char *path) {
  DIR *entries = opendir(path);
  for (struct dirent *entry = entries ? readdir(entries) : NULL; entry; entry = readdir(entries)) {
    unlinkat(dirfd(entries), entry->d_name, 0);
  }
  if (entries) {
    closedir(entries);
  }
  rmdir(path);
}

/* With the one folder in it. */
static void remove_both(Arena *arena, const char *path, const char *inner) {
  remove_folder(arena_printf(arena, "%s/%s", path, inner));
  remove_folder(path);
}

static char *make_temporary(Arena *arena, Error *error) {
  const char *temporary = getenv("TMPDIR");
  char *pattern =
      arena_printf(arena, "%s/rsbflow-XXXXXX", temporary && *temporary ? temporary : "/tmp");
  char *path = mkdtemp(pattern);
  if (!path) {
    set_error(error, EXIT_BAD_INPUT, "cannot make the folder %s: %s; set TMPDIR", pattern,
              strerror(errno));
  }
  return path;
}

/* The files that a case reads are in the program too. Returns a new folder for the case to lie in.
 */
static const char *unpack_inputs(Arena *arena, const Benchmark *benchmark, Error *error) {
  const char *home = make_temporary(arena, error);
  for (int k = 0; home && k < COUNT_OF(benchmark->inputs) && benchmark->inputs[k]; k++) {
    const char *path = arena_printf(arena, "%s/reference/%s", home, benchmark->inputs[k]);
    mkdir(arena_printf(arena, "%s/reference", home), 0700);
    FILE *file = fopen(path, "w");
    const bool put =
        file &&
        fputs(embedded_text(arena_printf(arena, "configs/reference/%s", benchmark->inputs[k])),
              file) >= 0;
    if ((file && fclose(file) != 0) || !put) {
      set_error(error, EXIT_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
    }
  }
  return home;
}

/* A run that nobody will see needs no fields or pictures. */
static rsbflow_options source_of(Arena *arena, const Benchmark *benchmark, const Options *options) {
  const char **overrides = arena_array(
      arena, MAX_BENCHMARK_OVERRIDES + 3 + (size_t)options->override_count, sizeof *overrides);
  int count = 0;
  for (int k = 0; k < MAX_BENCHMARK_OVERRIDES && benchmark->overrides[k]; k++) {
    overrides[count++] = benchmark->overrides[k];
  }
  if (!options->output) {
    overrides[count++] = "output.fields=()";
    overrides[count++] = "output.pictures=()";
  }
  for (int k = 0; k < options->override_count; k++) {
    overrides[count++] = options->overrides[k];
  }
  const char *path = arena_printf(arena, "configs/%s.cfg", benchmark->config);
  return (rsbflow_options){.path = path, .text = embedded_text(path), .overrides = overrides};
}

/* A run that fails has missed, and the others still run. Bad input ends them all. */
static void run_benchmark(Validation *validation, const Benchmark *benchmark, Error *error) {
  RunResults results = {0};
  rsbflow_options setup = source_of(&results.arena, benchmark, validation->options);
  setup.backend = validation->backend.kind == QS_CUDA ? RSBFLOW_CUDA : RSBFLOW_CPU;
  setup.output = results.folder =
      arena_printf(&results.arena, "%s/%s", validation->root, benchmark->name);
  Error own = {0};
  const Verbosity verbosity = {.progress = !validation->options->quiet};
  const char *home = benchmark->inputs[0] ? unpack_inputs(&results.arena, benchmark, &own) : NULL;
  setup.path =
      home ? arena_printf(&results.arena, "%s/%s", home, base_name(setup.path)) : setup.path;
  if (no_error(&own)) {
    results.summary =
        (benchmark->match ? run_match(setup, verbosity, &results.arena, &own)
                          : run_case(setup, verbosity, (Preparation){0}, &results.arena, &own))
            .summary;
  }
  if (home) {
    remove_both(&results.arena, home, "reference");
  }
  if (own.status == EXIT_BAD_INPUT) {
    set_error(error, own.status, "%s: %s", benchmark->name, own.message);
  } else if (!no_error(&own)) {
    printf("%-21s MISSED: %s\n", benchmark->name, own.message);
    validation->figures++;
    validation->misses++;
  }
  for (int k = 0; k < MAX_BENCHMARK_FIGURES && no_error(&own) && !stop_signal(); k++) {
    if (benchmark->figures[k].quantity) {
      judge(validation, benchmark, &benchmark->figures[k], &results);
    }
  }
  fflush(stdout);
  if (!validation->options->output) {
    remove_both(&results.arena, results.folder, "inputs");
  }
  json_decref(results.summary);
  arena_free(&results.arena);
}

static bool choose_named(Arena *arena, const Options *options, bool *chosen, Error *error) {
  const char **names = arena_array(arena, (size_t)benchmark_count + 2, sizeof *names);
  names[benchmark_count] = "all";
  for (int n = 0; n < options->operand_count; n++) {
    const char *word = options->operands[n];
    bool known = false;
    for (int k = 0; k < benchmark_count; k++) {
      names[k] = benchmarks[k].name;
      const bool meant = strcmp(word, names[k]) == 0 || strcmp(word, "all") == 0;
      chosen[k] = chosen[k] || meant;
      known = known || meant;
    }
    if (!known) {
      return set_error(error, EXIT_BAD_INPUT, "unknown benchmark '%s'%s", word,
                       suggestion(arena, word, names));
    }
  }
  return true;
}

static void run_chosen(Validation *validation, const bool *chosen, Error *error) {
  const bool by_default = validation->options->operand_count == 0;
  int left_out = 0;
  catch_signals();
  printf(ROW, "benchmark", "quantity", "reference", "result", "error", "tolerance", "", "source");
  for (int k = 0; k < benchmark_count && no_error(error) && !stop_signal(); k++) {
    if (by_default && benchmarks[k].slow && validation->backend.kind != QS_CUDA) {
      left_out++;
    } else if (by_default || chosen[k]) {
      run_benchmark(validation, &benchmarks[k], error);
    }
  }
  if (!validation->options->output) {
    rmdir(validation->root);
  }
  if (left_out > 0 && no_error(error) && !stop_signal()) {
    printf("%d benchmarks that take minutes each on a CPU were not run; `rsbflow validate all` "
           "includes them\n",
           left_out);
  }
  if (validation->misses > 0) {
    set_error(error, EXIT_RUN_FAILED, "%d of %d figures missed", validation->misses,
              validation->figures);
  }
}

int validate_command(const Options *options, Error *error) {
  Validation validation = {.options = options};
  bool *chosen = arena_array(&validation.arena, (size_t)benchmark_count, sizeof *chosen);
  for (int k = 0; options->list && k < benchmark_count; k++) {
    printf("%-21s %-5s %s.cfg\n", benchmarks[k].name, benchmarks[k].slow ? "slow" : "quick",
           benchmarks[k].config);
  }
  if (!options->list && choose_named(&validation.arena, options, chosen, error) &&
      open_backend(&validation.backend, options, error)) {
    validation.root = options->output ? options->output : make_temporary(&validation.arena, error);
    if (validation.root) {
      run_chosen(&validation, chosen, error);
    }
    qs_backend_close(&validation.backend);
  }
  arena_free(&validation.arena);
  return stop_signal() ? 128 + stop_signal() : (int)error->status;
}
