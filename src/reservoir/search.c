#include "reservoir/search.h"

#include <lbfgs.h>
#include <string.h>
#include <zlib.h>

enum { CORRECTIONS = 50, LINE_SEARCHES = 16 };

/* A point that the model cannot take is infinitely bad, and the line search backs away from it. */
static const double *look_up_or_evaluate(Search *search, const double *unknowns) {
  Objective *objective = search->objective;
  const size_t width = log_width(search), bytes = (size_t)objective->count * sizeof *unknowns;
  const double checksum = (double)crc32_z(0, (const Bytef *)unknowns, bytes);
  if (search->replayed < search->logged &&
      search->log[search->replayed * width + LOG_CHECKSUM] == checksum) {
    return search->log + search->replayed++ * width;
  }
  search->logged = search->replayed;
  search->log = arena_grow(&objective->arena, search->log, search->logged, &search->log_capacity,
                           width * sizeof(double));
  double *entry = search->log + search->logged * width;
  entry[LOG_CHECKSUM] = checksum;
  Error error = {0};
  if (!no_error(search->error) ||
      !evaluate_misfit(objective, unknowns, &entry[LOG_VALUE], entry + LOG_GRADIENT, &error)) {
    entry[LOG_VALUE] = INFINITY;
    memset(entry + LOG_GRADIENT, 0, bytes);
  }
  if (!no_error(&error) &&
      (search->logged == 0 || objective->trial.stopped || objective->backend->status != QS_OK)) {
    set_error(search->error, error.status, "%s", error.message);
  }
  search->logged = search->replayed += no_error(search->error);
  return entry;
}

static void add_row(Search *search, const double *unknowns) {
  Objective *objective = search->objective;
  search->rows = arena_grow(&objective->arena, search->rows, search->row_count,
                            &search->row_capacity, sizeof(SearchRow));
  search->rows[search->row_count] = (SearchRow){
      (double)search->row_count, sqrt(2 * search->last_value / objective->match->fitted),
      add_prior(objective, unknowns, NULL)};
  search->row_count++;
  memcpy(search->unknowns, unknowns, (size_t)objective->count * sizeof *unknowns);
  search->on_iteration(search, search->error);
}

static double on_evaluation(void *context, const double *unknowns, double *gradient, UNUSED int n,
                            UNUSED double step) {
  Search *search = context;
  const double *entry = look_up_or_evaluate(search, unknowns);
  memcpy(gradient, entry + LOG_GRADIENT, (size_t)search->objective->count * sizeof *gradient);
  search->last_value = entry[LOG_VALUE];
  if (search->row_count == 0 && no_error(search->error)) {
    add_row(search, unknowns);
  }
  return search->last_value + add_prior(search->objective, unknowns, gradient);
}

static bool is_over(const Search *search) {
  return !no_error(search->error) ||
         search->row_count > (size_t)search->objective->match->iterations;
}

static int on_progress(void *context, const double *unknowns, UNUSED const double *gradient,
                       UNUSED double value, UNUSED double norm, UNUSED double gradient_norm,
                       UNUSED double step, UNUSED int n, UNUSED int k, UNUSED int searches) {
  add_row(context, unknowns);
  return is_over(context);
}

/* Where the number of steps changes the misfit jumps a little, and a line search may fail. The
 * search then starts again from there, for as long as that gains anything. */
bool minimise(Search *search, Error *error) {
  Objective *objective = search->objective;
  const size_t bytes = (size_t)objective->count * sizeof(double);
  search->error = error;
  search->unknowns = arena_array(&objective->arena, bytes, 1);
  double *gradient = arena_array(&objective->arena, bytes, 1),
         *unknowns = lbfgs_malloc(objective->count);
  if (!unknowns) {
    out_of_memory(bytes);
  }
  lbfgs_parameter_t settings;
  lbfgs_parameter_init(&settings);
  settings.m = CORRECTIONS;
  settings.linesearch = LBFGS_LINESEARCH_BACKTRACKING_WOLFE;
  settings.max_linesearch = LINE_SEARCHES;
  settings.past = 5;
  settings.delta = 1e-5;
  if (objective->match->iterations == 0) {
    on_evaluation(search, search->unknowns, gradient, 0, 0);
  }
  for (bool again = true; again && !is_over(search);) {
    const size_t before = search->row_count;
    memcpy(unknowns, search->unknowns, bytes);
    const int status =
        lbfgs(objective->count, unknowns, NULL, on_evaluation, on_progress, search, &settings);
    if (status == LBFGSERR_OUTOFMEMORY) {
      set_error(error, EXIT_RUN_FAILED, "out of host memory: no room for the optimiser");
    }
    again = status < 0 && search->row_count > before + 2;
  }
  lbfgs_free(unknowns);
  return no_error(error);
}
