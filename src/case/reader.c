#include "case/reader.h"

#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

enum { MAX_INPUT_BYTES = 256 << 20 };

static const char *const kind_names[] = {[NUMBER] = "a number",
                                         [TEXT] = "text in quotes",
                                         [BOOLEAN] = "true or false",
                                         [GROUP] = "a group { ... }",
                                         [LIST] = "a list ( ... )"};

const char *origin_of(Reader *reader, const Setting *setting) {
  const char *file = reader->spec->path;
  if (!setting || !setting->parent) {
    return file;
  }
  const char *path = setting_path(reader->arena, setting);
  return setting->line > 0 ? arena_printf(reader->arena, "%s:%d: %s", file, setting->line, path)
                           : arena_printf(reader->arena, "%s: --set %s", file, path);
}

void refuse(Reader *reader, const Setting *setting, const char *format, ...) {
  if (!no_error(reader->error)) {
    return;
  }
  char why[sizeof reader->error->message];
  va_list values;
  va_start(values, format);
  vsnprintf(why, sizeof why, format, values);
  va_end(values);
  set_error(reader->error, EXIT_BAD_INPUT, "%s: %s", origin_of(reader, setting), why);
}

static bool is_kind(Reader *reader, const Setting *setting, SettingKind kind) {
  if (setting && setting->kind != kind) {
    refuse(reader, setting, "expected %s, not %s", kind_names[kind], kind_names[setting->kind]);
  }
  return setting && setting->kind == kind;
}

static int place_among(const char *word, const char *const *choices) {
  for (int k = 0; choices[k]; k++) {
    if (strcmp(word, choices[k]) == 0) {
      return k;
    }
  }
  return -1;
}

const Setting *as_group(Reader *reader, const Setting *setting, const char *const *names) {
  if (!is_kind(reader, setting, GROUP)) {
    return NULL;
  }
  for (int k = 0; names && k < setting->count; k++) {
    const Setting *item = &setting->items[k];
    if (place_among(item->name, names) < 0) {
      refuse(reader, item, "unknown setting%s", suggestion(reader->arena, item->name, names));
      return NULL;
    }
  }
  return setting;
}

int as_list(Reader *reader, const Setting *setting, int limit) {
  if (!is_kind(reader, setting, LIST)) {
    return 0;
  }
  if (setting->count > limit) {
    refuse(reader, setting, "has %d entries; the limit is %d", setting->count, limit);
    return 0;
  }
  return setting->count;
}

const Setting *required(Reader *reader, const Setting *group, const char *name) {
  const Setting *setting = member(group, name);
  if (!setting) {
    refuse(reader, group, "the setting '%s' is missing", name);
  }
  return setting;
}

void forbid_both(Reader *reader, const Setting *group, const char *one, const char *other) {
  if (member(group, one) && member(group, other)) {
    refuse(reader, member(group, other), "give either '%s' or '%s', not both", one, other);
  }
}

static Formula compile(Reader *reader, const Setting *setting, unsigned allowed) {
  Formula formula = {0};
  if (setting->kind == TEXT) {
    const char *error =
        compile_expression(reader->arena, &reader->spec->scope, setting->text, allowed, &formula);
    if (error) {
      refuse(reader, setting, "in \"%.200s\": %s", setting->text, error);
    }
  } else if (is_kind(reader, setting, NUMBER)) {
    formula.program.constant = setting->number;
  }
  if (!isfinite(formula.program.constant)) {
    refuse(reader, setting, "the value is not finite");
  }
  return formula;
}

Formula as_formula(Reader *reader, const Setting *setting, unsigned allowed) {
  Formula formula = setting ? compile(reader, setting, allowed) : (Formula){0};
  formula.origin = origin_of(reader, setting);
  return formula;
}

double as_number(Reader *reader, const Setting *setting, double fallback) {
  const double number = setting ? compile(reader, setting, 0).program.constant : fallback;
  return no_error(reader->error) ? number : fallback;
}

double as_positive(Reader *reader, const Setting *setting, double fallback) {
  const double number = as_number(reader, setting, fallback);
  if (setting && number <= 0) {
    refuse(reader, setting, "must be positive, not %g", number);
    return fallback;
  }
  return number;
}

double as_at_least(Reader *reader, const Setting *setting, double minimum, double fallback) {
  const double number = as_number(reader, setting, fallback);
  if (setting && number < minimum) {
    refuse(reader, setting, "must be at least %g, not %g", minimum, number);
    return fallback;
  }
  return number;
}

int64_t as_count(Reader *reader, const Setting *setting, int64_t minimum, int64_t maximum,
                 int64_t fallback) {
  if (!setting) {
    return fallback;
  }
  /* An expression such as 2.2/0.005 may miss its whole number by rounding. */
  const double number = as_number(reader, setting, 0), whole = round(number);
  if (fabs(number - whole) > 1e-13 * fabs(whole)) {
    refuse(reader, setting, "must be a whole number, not %s", decimal(number).text);
  } else if (whole < (double)minimum || whole > (double)maximum) {
    refuse(reader, setting, "must be from %lld to %lld, not %s", (long long)minimum,
           (long long)maximum, decimal(whole).text);
  }
  return no_error(reader->error) ? (int64_t)whole : fallback;
}

void as_pair(Reader *reader, const Setting *setting, double pair[2]) {
  if (setting && (setting->kind != LIST || setting->count != 2)) {
    refuse(reader, setting, "expected a pair of numbers (a, b)");
  } else if (setting) {
    pair[0] = as_number(reader, &setting->items[0], pair[0]);
    pair[1] = as_number(reader, &setting->items[1], pair[1]);
  }
}

void read_point(Reader *reader, const Setting *setting, double point[2]) {
  as_pair(reader, setting, point);
  for (int d = 0; d < 2; d++) {
    const GridAxis *axis = &reader->spec->grid[d];
    const double low = axis->faces[0], high = axis->faces[axis->cells];
    const double inside = qs_min(qs_max(point[d], low), high);
    if (fabs(point[d] - inside) > 1e-9 * (high - low)) {
      refuse(reader, setting, "(%g, %g) is outside the domain, where %c runs from %g to %g",
             point[0], point[1], "xy"[d], low, high);
    }
    point[d] = inside;
  }
}

void read_rising_pair(Reader *reader, const Setting *setting, double pair[2]) {
  as_pair(reader, setting, pair);
  if (setting && !(pair[0] < pair[1] && isfinite(pair[1] - pair[0]))) {
    refuse(reader, setting, "must rise, but goes from %g to %g", pair[0], pair[1]);
  }
}

const char *as_text(Reader *reader, const Setting *setting) {
  return is_kind(reader, setting, TEXT) ? setting->text : "";
}

int as_choice(Reader *reader, const Setting *setting, const char *const *choices) {
  const char *word = as_text(reader, setting);
  const int place = setting ? place_among(word, choices) : 0;
  if (place < 0) {
    refuse(reader, setting, "unknown value '%.80s'%s", word,
           suggestion(reader->arena, word, choices));
  }
  return place < 0 ? 0 : place;
}

const char *entry_name(Reader *reader, const Setting *entry) {
  enum { LONGEST_NAME = 64 };
  const Setting *setting = required(reader, entry, "name");
  const char *name = as_text(reader, setting);
  bool plain = isalnum((unsigned char)name[0]) && strlen(name) <= LONGEST_NAME;
  for (const char *at = name; *at; at++) {
    plain = plain && (isalnum((unsigned char)*at) || *at == '_' || *at == '-');
  }
  if (!plain) {
    refuse(
        reader, setting,
        "a name starts with an ASCII letter or digit, and holds at most %d of those, '_' and '-'",
        LONGEST_NAME);
  } else if (entry->parent->kind == LIST && member(entry->parent, name) != entry) {
    refuse(reader, setting, "the name '%s' is used twice", name);
  }
  return name;
}

bool as_boolean(Reader *reader, const Setting *setting) {
  return is_kind(reader, setting, BOOLEAN) && setting->number != 0;
}

const char *as_path(Reader *reader, const Setting *setting) {
  const char *file = as_text(reader, setting), *base = reader->spec->path;
  for (const char *at = file; *at; at++) {
    if (*at == '\\' || iscntrl((unsigned char)*at)) {
      refuse(reader, setting,
             "a path holds no backslash or control character; part folders by '/'");
    }
  }
  return arena_printf(reader->arena, "%.*s%s", file[0] == '/' ? 0 : (int)(base_name(base) - base),
                      base, file);
}

/* What tells a file's copy from the others: the name of its table or entry, or else its place. */
static const char *owner_name(Reader *reader, const Setting *setting) {
  const Setting *entry = setting->parent, *list = entry->parent;
  if (list->kind != LIST) {
    return list->parent ? entry->name : setting->name;
  }
  return member(entry, "name")
             ? member(entry, "name")->text
             : arena_printf(reader->arena, "%s.%d", list->name, (int)(entry - list->items));
}

const InputFile *read_input(Reader *reader, Setting *setting, const char *extension) {
  Case *spec = reader->spec;
  const char *path = as_path(reader, setting);
  if (!setting || !no_error(reader->error)) {
    return NULL;
  }
  InputFile *input = arena_array(reader->arena, 1, sizeof *input);
  input->path = path;
  Error error = {0};
  const InputFile *known = reader->known;
  while (known && strcmp(known->path, path) != 0) {
    known = known->next;
  }
  input->size = known ? known->size : 0;
  input->bytes = known ? known->bytes : read_file(reader->arena, path, &input->size, &error);
  if (!input->bytes) {
    refuse(reader, setting, "%s", error.message);
    return NULL;
  }
  spec->input_bytes += input->size;
  if (spec->input_bytes > MAX_INPUT_BYTES) {
    refuse(reader, setting, "the case's files hold more than the limit of 256 MiB in all");
    return NULL;
  }
  setting->text = input->copy_name =
      arena_printf(reader->arena, "inputs/%s.%s", owner_name(reader, setting), extension);
  input->next = spec->inputs;
  spec->inputs = input;
  return input;
}
