#include "io/render/html.h"

#include "io/embedded.h"
#include "io/escape.h"

#include <math.h>

void begin_page(FILE *file, const char *title) {
  fputs("<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
        "<meta name='viewport' content='width=device-width'>\n",
        file);
  write_element(file, "title", "", title);
  fprintf(file, "<style>\n%s</style>\n", embedded_text("src/io/render/report.css"));
  write_element(file, "h1", "", title);
}

void write_element(FILE *file, const char *tag, const char *attributes, const char *text) {
  fprintf(file, "<%s%s>", tag, attributes);
  write_markup_text(file, text);
  fprintf(file, "</%s>\n", tag);
}

void write_number(FILE *file, double value) {
  if (isfinite(value)) {
    fprintf(file, "<td>%.6g</td>", value);
  } else {
    fputs("<td>&ndash;</td>", file);
  }
}

void write_row(FILE *file, const char *name, double value) {
  fputs("<tr>", file);
  write_element(file, "th", "", name);
  write_number(file, value);
  fputs("</tr>\n", file);
}
