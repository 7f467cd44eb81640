/* The last state along each line, each wall and each body, as CSV files. */
#pragma once

#include "io/folder.h"
#include "io/model.h"

bool write_profiles(Folder *folder, const Model *model, Error *error);
