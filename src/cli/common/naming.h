/* The names of output folders. */
#pragma once

#include "cli/common/commands.h"

/* --output, or else one from the case's name and the parameters and controls that are set. */
const char *output_folder(Arena *arena, const Options *options);

/* KEY=VALUE as part of a folder's name. A parameter or a control goes by its own name. */
const char *label_of(Arena *arena, const char *assignment);
