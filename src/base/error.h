/* How failures and warnings reach the caller. */
#pragma once

#include <stdbool.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef enum { EXIT_DONE, EXIT_RUN_FAILED, EXIT_BAD_INPUT } ExitStatus;

/* The first thing that went wrong. Later ones are its consequences, and are dropped. */
typedef struct {
  ExitStatus status;
  char message[2048];
} Error;

/* Always false, so that a caller can return it. */
bool set_error(Error *error, ExitStatus status, const char *format, ...) PRINTF_LIKE(3);

static inline bool no_error(const Error *error) {
  return error->status == EXIT_DONE;
}

enum { MAX_WARNINGS = 16 };

typedef struct {
  int count;
  char text[MAX_WARNINGS][320];
  const char *format[MAX_WARNINGS];
} Warnings;

/* Those of one format may take half of the list, or a crowd of bodies would fill it. */
void add_warning(Warnings *warnings, const char *format, ...) PRINTF_LIKE(2);
