/* A history match in an output folder: the search, its files, and the run that ends it. */
#pragma once

#include "run/simulation.h"

typedef struct {
  Arena arena;
  Host host;
  Case spec;
  QsBackend backend;
  Objective objective;
  Search search;
  Folder folder;
  MatchRecord record;
  Warnings warnings;
  bool resuming;
  double saving_due; /* by the wall clock */
  void (*on_iteration)(void *context, const SearchRow *row, int iterations, bool replayed);
} Match;

/* Fills one that is zeroed, but for `on_iteration` and its trial's `goes_on`. Free it whether or
 * not this succeeds. Then the objective's `source` is the matched run's. */
bool find_match(Match *match, const rsbflow_options *options, Error *error);

/* Makes a new simulation of that source the matched run, which joins the match's files. */
bool adopt_match(Simulation *sim, Match *match, Error *error);

void match_free(Match *match);
