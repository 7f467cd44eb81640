#include "cli/common/naming.h"

#include "base/text.h"

#include <string.h>

static size_t group_length(const char *assignment) {
  static const char *const groups[] = {"parameters.", "controls."};
  for (int k = 0; k < COUNT_OF(groups); k++) {
    if (strncmp(assignment, groups[k], strlen(groups[k])) == 0) {
      return strlen(groups[k]);
    }
  }
  return 0;
}

static char *plain_copy(Arena *arena, const char *text) {
  char *name = arena_printf(arena, "%s", text), *to = name;
  for (; *text; text++) {
    if (*text != '"') {
      *to++ = (char)(*text == '/' ? '%' : *text);
    }
  }
  *to = '\0';
  return name;
}

const char *label_of(Arena *arena, const char *assignment) {
  return plain_copy(arena, assignment + group_length(assignment));
}

const char *output_folder(Arena *arena, const Options *options) {
  const char *name = plain_copy(arena, file_stem(arena, options->operands[0]));
  for (int k = 0; k < options->override_count; k++) {
    if (group_length(options->overrides[k]) > 0) {
      name = arena_printf(arena, "%s_%s", name, label_of(arena, options->overrides[k]));
    }
  }
  return options->output ? options->output : arena_printf(arena, "output/%s", name);
}
