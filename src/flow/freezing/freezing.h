/* Frozen flow. Once the velocity has stopped changing and no scalar acts on it, the steps advance
 * only the scalars. Whatever could move the flow again thaws it first. */
#pragma once

#include "flow/freezing/watch.h"
#include "flow/grid/domain.h"

typedef struct {
  Domain *domain;
  bool possible; /* in this case */
  bool recorded; /* the recorded step is a frozen one */
  int factor_count;
  FreezeWatch watch;
} Freezing;

void declare_freezing(Freezing *freezing);
void create_freezing(Freezing *freezing);

static inline bool is_frozen(const Freezing *freezing) {
  return freezing->domain->now.frozen_time > 0;
}

/* The step after which a batch must stop for test_for_freezing, or INT64_MAX. */
int64_t next_freezing_test(const Freezing *freezing);

/* After a batch. Freezes the flow if a test is due and finds it steady. */
void test_for_freezing(Freezing *freezing);

/* Ends a frozen step: thaws the flow if a drive changes in the next one. */
void watch_time_factors(Freezing *freezing);

/* The same between batches, and also if the tolerance is tighter than the one that it met. */
void confirm_frozen(Freezing *freezing);

/* For a change from outside. */
void thaw_flow(Freezing *freezing);
