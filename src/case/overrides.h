/* The command's --set, with what it must know of the case's defaults. */
#pragma once

#include "case/settings.h"

/* The names of the built-in fields and of the case's scalars, ending with NULL. */
const char **field_names_in(Arena *arena, const Setting *root);

enum { MAX_DEFAULT_PICTURES = 4 };

/* Which of those fields a case without `pictures` shows, and how many. */
int default_pictures(const Setting *root, const char *const *fields,
                     int shown[MAX_DEFAULT_PICTURES]);

/* As override_setting, but a picture is also found by its field's name, and added if need be. */
bool override_case(Arena *arena, Setting *root, const char *assignment, Error *error);
