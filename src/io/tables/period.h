/* The frequency of a signal, which may be short, rippled or drifting. */
#pragma once

#include <stddef.h>

typedef struct {
  double time, value;
} TimedValue;

enum { FEWEST_PERIODS = 4 }; /* that are enough to count on */

/* Not a number if there is none. Times must rise. */
double main_frequency(const TimedValue *series, size_t count, double mean);
