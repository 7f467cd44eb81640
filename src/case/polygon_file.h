/* A polygon's loops, from rows of x and y. */
#pragma once

#include "case/case.h"

/* Adds the loops as they are written, and closes each. */
bool read_polygon_file(const InputFile *input, Outline *outline, Error *error);
