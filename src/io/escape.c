#include "io/escape.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void write_markup_text(FILE *file, const char *text) {
  while (*text) {
    const int size = character_size(text);
    if (size == 0) {
      fputs(REPLACEMENT_CHARACTER, file);
    } else if (iscntrl((unsigned char)*text) || strchr("&<>\"'", *text)) {
      fprintf(file, "&#%d;", *text);
    } else {
      fwrite(text, 1, (size_t)size, file);
    }
    text += size > 0 ? size : 1;
  }
}

void write_shell_word(FILE *file, const char *word) {
  bool plain = *word;
  for (const char *at = word; *at; at++) {
    plain = plain && (isalnum((unsigned char)*at) || strchr("_-+=./,:", *at));
  }
  fputs(plain ? "" : "'", file);
  for (const char *at = word; *at; at++) {
    fprintf(file, *at == '\'' ? "'\\%c'" : "%c", *at);
  }
  fputs(plain ? "" : "'", file);
}

void write_csv_text(FILE *file, const char *text) {
  char *end = NULL;
  (void)strtod(text, &end);
  const bool quoted = strpbrk(text, ",\"\n\r"), formula = *end && strchr("=+-@\t\r", *text);
  fprintf(file, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
  for (int size = 1; *text; text += size > 0 ? size : 1) {
    size = character_size(text);
    fprintf(file, "%s%.*s",
            size == 0      ? REPLACEMENT_CHARACTER
            : *text == '"' ? "\""
                           : "",
            size, text);
  }
  fputs(quoted ? "\"" : "", file);
}

void write_url_segment(FILE *file, const char *name) {
  for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
    fprintf(file, isalnum(*at) || strchr("=._-", *at) ? "%c" : "%%%02X", *at);
  }
}
