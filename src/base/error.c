#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool set_error(Error *error, ExitStatus status, const char *format, ...) {
  if (no_error(error)) {
    error->status = status;
    va_list values;
    va_start(values, format);
    vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
  }
  return false;
}

void add_warning(Warnings *warnings, const char *format, ...) {
  int alike = 0;
  for (int k = 0; k < warnings->count; k++) {
    alike += warnings->format[k] == format;
  }
  if (warnings->count < MAX_WARNINGS && alike < MAX_WARNINGS / 2) {
    warnings->format[warnings->count] = format;
    va_list values;
    va_start(values, format);
    vsnprintf(warnings->text[warnings->count++], sizeof *warnings->text, format, values);
    va_end(values);
  }
}
