/* Reads a case, section by section, and checks it. */
#pragma once

#include "case/case.h"

typedef struct {
  const char *path;
  const char *text;             /* NULL to read it from the path */
  const char *const *overrides; /* ending with NULL; or NULL */
  const Case *original;         /* or NULL; it lends its text and files, as it read them */
} CaseSource;

/* Free the case whether or not this succeeds. */
bool case_read(Case *spec, const CaseSource *source, Error *error);
void case_free(Case *spec);
