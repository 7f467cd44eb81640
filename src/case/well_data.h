/* Measurements at wells, from a sheet with a `time` column and any of the wells' columns. */
#pragma once

#include "case/case.h"

/* Gives the match all the measurements that the case does not prescribe, in order of time. */
bool read_well_data(Arena *arena, ReservoirCase *reservoir, const InputFile *input, Error *error);
