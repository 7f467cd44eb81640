/* Minimises an objective by L-BFGS (Liu and Nocedal 1989, Math. Program. 45, 503), from liblbfgs.
 * Each evaluation goes into a log. A search that is given an earlier one's log takes its answers
 * from there as far as they reach, and so goes on exactly where that one stopped. */
#pragma once

#include "reservoir/objective.h"

typedef struct {
  double iteration, misfit, prior;
} SearchRow;

typedef struct Search {
  Objective *objective;
  /* Each entry is a checksum of the unknowns, N misfit^2 / 2, and the gradient of that. */
  double *log;
  size_t logged, log_capacity, replayed;
  SearchRow *rows; /* from iteration 0 */
  size_t row_count, row_capacity;
  double *unknowns; /* of the last row */
  void (*on_iteration)(struct Search *search, Error *error);
  void *context;
  double last_value;
  Error *error;
} Search;

enum { LOG_CHECKSUM, LOG_VALUE, LOG_GRADIENT };

static inline size_t log_width(const Search *search) {
  return LOG_GRADIENT + (size_t)search->objective->count;
}

/* For at most match.iterations. Memory is the objective's. */
bool minimise(Search *search, Error *error);
