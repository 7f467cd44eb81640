#include "case/fingerprint.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* Parameters, tables and maps are in the values of the settings that use them. */
// clang-format off
static const char *const free_to_change[] = {
    "parameters", "tables", "maps", "time", "solver", "lines", "output.every", "output.history_every",
    "output.average_from", "output.checkpoint_minutes", "match.iterations"};
// clang-format on

typedef struct {
  Arena *arena;
  const Case *spec;
  size_t count, capacity;
  char **lines;
} Listing;

static uLong digest_program(const Scope *scope, const Program *program) {
  uLong digest = 0;
  for (const Instruction *at = program->code; at < program->code + program->length; at++) {
    const double numbers[] = {at->operation, at->number};
    digest = crc32_z(digest, (const Bytef *)numbers, sizeof numbers);
    if (at->operation == OP_TABLE && control_of(scope, at) < 0) {
      digest = crc32_z(digest, (const Bytef *)(program->table_rows + at->first_row),
                       (size_t)at->rows * sizeof(TableRow));
    }
  }
  return digest;
}

/* Elsewhere a field's name is no expression. */
static const char *text_value(Arena *arena, const Case *spec, const Setting *setting) {
  static const char *const with_fields[] = {
      "source", "x", "y", "kinematic_viscosity", "dynamic_viscosity", "of", NULL};
  const char *text = setting->text;
  const unsigned fields =
      setting->name && find_word(setting->name, with_fields) >= 0 ? USES_FIELDS : 0;
  for (const InputFile *input = spec->inputs; input; input = input->next) {
    if (text == input->copy_name) {
      return arena_printf(arena, "a file with checksum %08lx",
                          crc32_z(0, (const Bytef *)input->bytes, input->size));
    }
  }
  if (text == spec->initial.from) { /* it has served, and may have moved */
    return base_name(text);
  }
  Formula formula = {0};
  if (compile_expression(arena, &spec->scope, text, USES_ALL | fields, &formula)) {
    return text;
  }
  return formula.uses ? arena_printf(arena, "an expression with checksum %08lx",
                                     digest_program(&spec->scope, &formula.program))
                      : arena_printf(arena, "%s", decimal(formula.program.constant).text);
}

/* A list shows its entries' values or names, or, if it is long, a checksum of those. */
static const char *value_of(Arena *arena, const Case *spec, const Setting *setting) {
  enum { MAX_SHOWN = 8 };
  const Setting *name = setting->kind == GROUP ? member(setting, "name") : NULL;
  if (setting->kind == TEXT) {
    return text_value(arena, spec, setting);
  }
  if (setting->kind == NUMBER) {
    return arena_printf(arena, "%s", decimal(setting->number).text);
  }
  if (setting->kind != LIST) {
    return setting->kind == BOOLEAN ? (setting->number != 0 ? "true" : "false")
           : name                   ? name->text
                                    : "{...}";
  }
  const char *shown = "";
  uLong digest = 0;
  for (int k = 0; k < setting->count; k++) {
    Arena scratch = {0};
    const char *item = value_of(&scratch, spec, &setting->items[k]);
    digest = crc32_z(digest, (const Bytef *)item, strlen(item) + 1);
    shown = k < MAX_SHOWN ? arena_printf(arena, "%s%s%s", shown, k > 0 ? ", " : "", item) : shown;
    arena_free(&scratch);
  }
  return setting->count <= MAX_SHOWN
             ? arena_printf(arena, "(%s)", shown)
             : arena_printf(arena, "%d entries with checksum %08lx", setting->count, digest);
}

static void list_settings(Listing *listing, const Setting *setting) {
  const char *path = setting_path(listing->arena, setting);
  for (int k = 0; k < COUNT_OF(free_to_change); k++) {
    if (strcmp(path, free_to_change[k]) == 0) {
      return;
    }
  }
  if (setting->kind != GROUP) {
    listing->lines = arena_grow(listing->arena, listing->lines, listing->count, &listing->capacity,
                                sizeof(char *));
    listing->lines[listing->count++] = arena_printf(
        listing->arena, "%s\t%s\n", path, value_of(listing->arena, listing->spec, setting));
  }
  for (int k = 0; k < setting->count; k++) {
    if (setting->kind == GROUP || setting->items[k].kind == GROUP) {
      list_settings(listing, &setting->items[k]);
    }
  }
}

static int in_order(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

char *case_fingerprint(Arena *arena, const Case *spec) {
  Listing listing = {.arena = arena, .spec = spec};
  list_settings(&listing, spec->settings);
  size_t size = 1;
  for (size_t k = 0; k < listing.count; k++) {
    size += strlen(listing.lines[k]);
  }
  if (listing.lines) {
    qsort(listing.lines, listing.count, sizeof(char *), in_order);
  }
  char *text = arena_array(arena, size, 1), *end = text;
  for (size_t k = 0; k < listing.count; k++) {
    end = stpcpy(end, listing.lines[k]);
  }
  return text;
}

const char *fingerprint_change(Arena *arena, const char *before, const char *now) {
  char *rest[] = {arena_printf(arena, "%s", before), arena_printf(arena, "%s", now)};
  while (rest[0] && rest[1]) {
    char *values[] = {strsep(&rest[0], "\n"), strsep(&rest[1], "\n")};
    const char *paths[] = {strsep(&values[0], "\t"), strsep(&values[1], "\t")};
    const int order = !values[0] || !values[1] ? !values[0] - !values[1] /* a list has run out */
                                               : strcmp(paths[0], paths[1]);
    if (order != 0 || (values[0] && values[1] && strcmp(values[0], values[1]) != 0)) {
      return arena_printf(arena, "%s is %s, but was %s", paths[order > 0],
                          order < 0 ? "not set" : values[1], order > 0 ? "not set" : values[0]);
    }
  }
  return NULL;
}
