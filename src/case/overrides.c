#include "case/overrides.h"

#include "base/text.h"
#include "case/field.h"

#include <string.h>

#define FIELD_NAME(constant, name, traits, outliers) name,

const char **field_names_in(Arena *arena, const Setting *root) {
  static const char *const built_in[] = {OUTPUT_FIELDS(FIELD_NAME)};
  static const char *const of_reservoirs[] = {RESERVOIR_FIELD_NAMES};
  const Setting *scalars = member(root, "scalars");
  const int count = scalars ? scalars->count : 0;
  const char **names = arena_array(arena, RESERVOIR_FIELDS + (size_t)count + 1, sizeof *names);
  memcpy(names, built_in, sizeof built_in);
  if (member(root, "reservoir")) {
    memcpy(names + FIELD_COUNT, of_reservoirs, sizeof of_reservoirs);
    return names;
  }
  for (int k = 0, next = FIELD_COUNT; k < count; k++) {
    const Setting *name = member(&scalars->items[k], "name");
    names[next] = name ? name->text : NULL;
    next += names[next] != NULL;
  }
  return names;
}

int default_pictures(const Setting *root, const char *const *fields,
                     int shown[MAX_DEFAULT_PICTURES]) {
  const Setting *reservoir = member(root, "reservoir");
  const int first = !reservoir ? MAX_DEFAULT_PICTURES - 1 : member(reservoir, "oil") != NULL;
  int count = 0;
  for (; count < first && fields[FIELD_COUNT + count]; count++) {
    shown[count] = FIELD_COUNT + count;
  }
  shown[count] = reservoir ? FIELD_PRESSURE : FIELD_VORTICITY;
  return count + 1;
}

static bool is_field(const char *const *fields, const char *name) {
  static const char *const endings[] = {"", "_mean", "_rms", NULL};
  for (; *fields; fields++) {
    if (strncmp(name, *fields, strlen(*fields)) == 0 &&
        find_word(name + strlen(*fields), endings) >= 0) {
      return true;
    }
  }
  return false;
}

static void add_text(Arena *arena, Setting *parent, const char *name, const char *text) {
  Setting *item = add_member(arena, parent, name);
  item->kind = TEXT;
  item->text = text;
}

/* The list, with the default pictures written out if the case has none. NULL if it is no list. */
static Setting *picture_list(Arena *arena, Setting *root, const char *const *fields) {
  Setting *output = member(root, "output");
  output = output ? output : add_member(arena, root, "output");
  Setting *list = member(output, "pictures");
  if (!list && output->kind == GROUP) {
    list = add_member(arena, output, "pictures");
    list->kind = LIST;
    int shown[MAX_DEFAULT_PICTURES];
    for (int k = 0, count = default_pictures(root, fields, shown); k < count; k++) {
      add_text(arena, list, NULL, fields[shown[k]]);
    }
  }
  return list && list->kind == LIST ? list : NULL;
}

/* Makes the picture a group with a `name`, which is how a list's entries are found. */
static bool name_picture(Arena *arena, Setting *root, const char *name, const char *assignment,
                         Error *error) {
  const char **fields = field_names_in(arena, root);
  Setting *list = picture_list(arena, root, fields), *entry = NULL;
  if (!list || member(list, name)) {
    return true;
  }
  const char **names = arena_array(arena, (size_t)list->count + 1, sizeof *names);
  for (int k = 0; k < list->count; k++) {
    Setting *item = &list->items[k];
    const Setting *own = member(item, member(item, "name") ? "name" : "field");
    names[k] = item->kind == TEXT ? item->text : own && own->text ? own->text : "";
    entry = strcmp(names[k], name) == 0 ? item : entry;
  }
  if (!entry && !is_field(fields, name) && !is_field((const char *const[]){"u", "v", NULL}, name)) {
    return set_error(error, EXIT_BAD_INPUT, "--set %s: no picture or field is called '%s'%s",
                     assignment, name, suggestion(arena, name, list->count > 0 ? names : fields));
  }
  entry = entry ? entry : add_member(arena, list, NULL);
  entry->kind = GROUP;
  if (!member(entry, "field")) {
    add_text(arena, entry, "field", name);
  }
  add_text(arena, entry, "name", name);
  return true;
}

bool override_case(Arena *arena, Setting *root, const char *assignment, Error *error) {
  static const char pictures[] = "output.pictures.";
  if (strncmp(assignment, pictures, strlen(pictures)) == 0) {
    const char *name = assignment + strlen(pictures);
    name_picture(arena, root, arena_printf(arena, "%.*s", (int)strcspn(name, ".="), name),
                 assignment, error);
  }
  return no_error(error) && override_setting(arena, root, assignment, error);
}
