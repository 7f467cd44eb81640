/* summary.json: how a run went. */
#pragma once

#include "io/folder.h"
#include "io/tables/history.h"
#include "reservoir/search.h"

/* The search that led to a reservoir's permeability or parameters. */
typedef struct {
  size_t count;
  const SearchRow *rows;
  const double *first_predictions;
  bool has_maps; /* FIRST_MAP_NAME and MATCHED_MAP_NAME */
} MatchRecord;

#define FIRST_MAP_NAME "permeability_first.png"
#define MATCHED_MAP_NAME "permeability_matched.png"

typedef struct {
  const char *status, *failure; /* the latter is a message, or NULL */
  bool steady;
  const Model *model;
  const History *history;
  const Warnings *warnings;
  double loop_seconds;
  const MatchRecord *match; /* or NULL */
} Summary;

enum { MATCH_FIGURES = 5 };
extern const char *const match_figure_names[MATCH_FIGURES];

/* Of a reservoir with data. Those of the search are not numbers if there was none. */
void match_figures(const Summary *summary, double figures[MATCH_FIGURES]);

/* The caller frees it. */
char *summary_text(const Summary *summary);
bool write_summary(Folder *folder, const Summary *summary, Error *error);
