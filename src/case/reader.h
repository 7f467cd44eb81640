/* Typed, checked access to settings.
 *
 * A failed check records the error and gives a harmless value, so a section's reader runs
 * straight through. A setting that is absent is NULL, and gives the fallback. */
#pragma once

#include "case/case.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
  Case *spec;
  Arena *arena;
  Error *error;
  const InputFile *known; /* files that are not read again */
} Reader;

/* The file, the line and the path of a setting. */
const char *origin_of(Reader *reader, const Setting *setting);
void refuse(Reader *reader, const Setting *setting, const char *format, ...) PRINTF_LIKE(3);

/* The setting if it is a group of only these names (any names, for NULL); otherwise NULL. */
const Setting *as_group(Reader *reader, const Setting *setting, const char *const *names);

/* The number of entries if the setting is a list of at most `limit`; otherwise 0. */
int as_list(Reader *reader, const Setting *setting, int limit);

const Setting *required(Reader *reader, const Setting *group, const char *name);
void forbid_both(Reader *reader, const Setting *group, const char *one, const char *other);

Formula as_formula(Reader *reader, const Setting *setting, unsigned allowed);
double as_number(Reader *reader, const Setting *setting, double fallback);
double as_positive(Reader *reader, const Setting *setting, double fallback);
double as_at_least(Reader *reader, const Setting *setting, double minimum, double fallback);
int64_t as_count(Reader *reader, const Setting *setting, int64_t minimum, int64_t maximum,
                 int64_t fallback);
void as_pair(Reader *reader, const Setting *setting, double pair[2]);
void read_point(Reader *reader, const Setting *setting, double point[2]); /* within the domain */
void read_rising_pair(Reader *reader, const Setting *setting, double pair[2]);
const char *as_text(Reader *reader, const Setting *setting);
bool as_boolean(Reader *reader, const Setting *setting);

/* The path of the file that a setting names, which is relative to the case file. */
const char *as_path(Reader *reader, const Setting *setting);

/* Reads a setting's file, and points the setting at the run's copy. NULL on failure. */
const InputFile *read_input(Reader *reader, Setting *setting, const char *extension);

/* The place of the setting's text among the choices; the first is the fallback. */
int as_choice(Reader *reader, const Setting *setting, const char *const *choices);

/* The `name` of a list's entry: safe in file names and columns, and unique in that list. */
const char *entry_name(Reader *reader, const Setting *entry);

/* The sections that have a file of their own. */
void read_scope(Reader *reader, const Setting *root);
void read_grid(Reader *reader, const Setting *setting);
void read_boundary(Reader *reader, const Setting *setting);
void read_bodies(Reader *reader, const Setting *list);
void read_scalars(Reader *reader, const Setting *list); /* also names the fields */
Formula as_swirl(Reader *reader, const Setting *setting, unsigned allowed); /* turns it on */
void check_axisymmetry(Reader *reader, const Setting *root); /* once all else is read */
void read_conduction(Reader *reader, const Setting *entry, Scalar *scalar); /* after its formulas */
void read_zones(Reader *reader, const Setting *list);
void read_reservoir(Reader *reader, const Setting *root); /* with its wells */
void read_match(Reader *reader, const Setting *setting);
void read_monitors(Reader *reader, const Setting *list);
void read_pictures(Reader *reader, const Setting *list);
void read_outputs(Reader *reader, const Setting *root);
