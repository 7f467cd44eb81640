/* A function of x and y, from a rectangle of numbers in a file. */
#pragma once

#include "case/case.h"

/* Appends a CSV file's values, or those of an HDF5 file's dataset, to the scope's maps, for which
 * there must be room. The map has its name and its extent already. The controls come after. */
bool add_map(Arena *arena, Scope *scope, Map map, const InputFile *input, const char *dataset,
             Error *error);
