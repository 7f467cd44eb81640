#include "case/settings.h"

#include "base/text.h"
#include "case/normalise.h"

#include <libconfig.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

static void adopt_items(Setting *setting) {
  for (int k = 0; k < setting->count; k++) {
    setting->items[k].parent = setting;
  }
}

static void copy_tree(Arena *arena, const config_setting_t *from, Setting *to) {
  const char *name = config_setting_name(from);
  *to = (Setting){.name = name ? arena_printf(arena, "%s", name) : NULL,
                  .line = (int)config_setting_source_line(from)};
  if (config_setting_is_aggregate(from)) {
    to->kind = config_setting_is_group(from) ? GROUP : LIST;
    to->count = config_setting_length(from);
    to->items = arena_array(arena, (size_t)to->count, sizeof *to->items);
    for (int k = 0; k < to->count; k++) {
      copy_tree(arena, config_setting_get_elem(from, (unsigned)k), &to->items[k]);
    }
    adopt_items(to);
  } else if (config_setting_type(from) == CONFIG_TYPE_STRING) {
    to->kind = TEXT;
    to->text = arena_printf(arena, "%s", config_setting_get_string(from));
  } else if (config_setting_type(from) == CONFIG_TYPE_BOOL) {
    to->kind = BOOLEAN;
    to->number = config_setting_get_bool(from);
  } else {
    to->number = config_setting_get_float(from);
  }
}

static void report_syntax(const config_t *config, const char *text, const char *source,
                          Error *error) {
  for (int line = 1; line < config_error_line(config) && strchr(text, '\n'); line++) {
    text = strchr(text, '\n') + 1;
  }
  text += strspn(text, " \t");
  const int length = (int)strcspn(text, "\n");
  const bool syntax = strcmp(config_error_text(config), "syntax error") == 0;
  set_error(error, EXIT_BAD_INPUT, "%s:%d: %s in: %.*s%s", source, config_error_line(config),
            config_error_text(config), length < 120 ? length : 120, text,
            syntax ? "\n(words and expressions go in quotes, and the decimal mark is a point)"
                   : "");
}

Setting *parse_settings(Arena *arena, const char *text, const char *source, Error *error) {
  const char *clean = normalise_case_text(arena, text, source, error);
  if (!clean) {
    return NULL;
  }
  config_t config;
  config_init(&config);
  Setting *root = NULL;
  const locale_t locale = uselocale((locale_t)0); /* libconfig 1.5 leaves the global one in force */
  const bool parsed = config_read_string(&config, clean);
  uselocale(locale);
  if (parsed) {
    root = arena_array(arena, 1, sizeof *root);
    copy_tree(arena, config_root_setting(&config), root);
  } else {
    report_syntax(&config, text, source, error);
  }
  config_destroy(&config);
  return root;
}

static const char *label(const Setting *setting) {
  if (setting->name || setting->kind != GROUP) {
    return setting->name;
  }
  const Setting *name = member(setting, "name");
  return name && name->kind == TEXT ? name->text : NULL;
}

Setting *member(const Setting *group, const char *name) {
  for (int k = 0; group && k < group->count; k++) {
    const char *own = label(&group->items[k]);
    if (own && strcmp(own, name) == 0) {
      return &group->items[k];
    }
  }
  return NULL;
}

const char *setting_path(Arena *arena, const Setting *setting) {
  if (!setting->parent) {
    return "";
  }
  const char *above = setting_path(arena, setting->parent), *own = label(setting);
  return own ? arena_printf(arena, "%s%s%.80s", above, *above ? "." : "", own)
             : arena_printf(arena, "%s[%d]", above, (int)(setting - setting->parent->items));
}

Setting *add_member(Arena *arena, Setting *group, const char *name) {
  Setting *items = arena_array(arena, (size_t)group->count + 1, sizeof *items);
  for (int k = 0; k < group->count; k++) {
    items[k] = group->items[k];
    adopt_items(&items[k]);
  }
  group->items = items;
  items[group->count] = (Setting){.name = name, .kind = GROUP, .parent = group};
  return &items[group->count++];
}

static void forget_lines(Setting *setting) {
  setting->line = 0;
  for (int k = 0; k < setting->count; k++) {
    forget_lines(&setting->items[k]);
  }
}

static Setting parse_value(Arena *arena, const char *text) {
  Error ignored = {0};
  Setting *root = parse_settings(arena, arena_printf(arena, "v = %s\n", text), "", &ignored);
  if (!root || root->count != 1) {
    return (Setting){.kind = TEXT, .text = text};
  }
  forget_lines(root);
  return root->items[0];
}

static const char *other_members(Arena *arena, const Setting *group, const char *name) {
  const char **names = arena_array(arena, (size_t)group->count + 1, sizeof *names);
  for (int k = 0, count = 0; k < group->count; k++) {
    names[count] = label(&group->items[k]);
    count += names[count] != NULL;
  }
  return suggestion(arena, name, names);
}

bool override_setting(Arena *arena, Setting *root, const char *assignment, Error *error) {
  char *value = arena_printf(arena, "%s", assignment);
  char *path = strsep(&value, "=");
  if (!value || !*path || !*value) {
    return set_error(error, EXIT_BAD_INPUT, "--set %s: expected KEY=VALUE", assignment);
  }
  Setting *target = root;
  for (const char *name = strsep(&path, "."); name; name = strsep(&path, ".")) {
    Setting *next = member(target, name);
    const bool parameter =
        target->parent == root &&
        find_word(target->name, (const char *const[]){"parameters", "controls", NULL}) >= 0;
    if (!next && (target->kind != GROUP || parameter)) {
      return set_error(error, EXIT_BAD_INPUT, "--set %s: the case has no '%s' in %s%s", assignment,
                       name, setting_path(arena, target), other_members(arena, target, name));
    }
    target = next ? next : add_member(arena, target, name);
  }
  Setting replacement = parse_value(arena, value);
  replacement.name = target->name;
  replacement.parent = target->parent;
  *target = replacement;
  adopt_items(target);
  return true;
}

static void write_string(FILE *file, const char *text) {
  fputc('"', file);
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    fprintf(file, *at < ' ' ? "\\x%02x" : *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
  }
  fputc('"', file);
}

static void write_value(FILE *file, const Setting *setting, int depth) {
  if (setting->kind == TEXT) {
    write_string(file, setting->text);
  } else if (setting->kind == BOOLEAN) {
    fputs(setting->number != 0 ? "true" : "false", file);
  } else if (setting->kind == NUMBER) {
    fputs(decimal(setting->number).text, file);
  } else {
    const bool group = setting->kind == GROUP;
    const bool tall = depth == 0 && setting->count > 0 && setting->items[0].kind >= GROUP;
    fputc(group ? '{' : '(', file);
    for (int k = 0; k < setting->count; k++) {
      fputs(!group && k > 0 ? "," : "", file);
      fputs(tall ? "\n  " : group || k > 0 ? " " : "", file);
      if (group) {
        fprintf(file, "%s = ", setting->items[k].name);
      }
      write_value(file, &setting->items[k], depth + 1);
      fputs(group ? ";" : "", file);
    }
    fprintf(file, "%s%c", tall ? "\n" : group ? " " : "", group ? '}' : ')');
  }
}

void write_settings(FILE *file, const Setting *root) {
  for (int k = 0; k < root->count; k++) {
    fprintf(file, "%s = ", root->items[k].name);
    write_value(file, &root->items[k], 0);
    fputs(";\n", file);
  }
}
