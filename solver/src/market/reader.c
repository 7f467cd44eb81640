/* Reads a Matrix Market file line by line, and names the line of its first fault. */
#include "market/market_parts.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_LINE_LENGTH = 1024, MAX_WORDS = 5 };

typedef struct {
  QsBackend *backend;
  FILE *file;
  long long line;
  char text[MAX_LINE_LENGTH + 1], *words[MAX_WORDS];
  int word_count;
  bool is_unsigned;       /* SciPy's kind of integer */
  long long side_seen[2]; /* the last line with an entry below, and above, the diagonal */
} Reader;

static bool reading(const Reader *r) {
  return r->backend->status == QS_OK;
}

__attribute__((format(printf, 2, 3))) static void refuse(const Reader *r, const char *format, ...) {
  char cause[sizeof r->backend->message];
  va_list values;
  va_start(values, format);
  vsnprintf(cause, sizeof cause, format, values);
  va_end(values);
  qs_fail(r->backend, QS_BAD_INPUT, "line %lld: %s", r->line, cause);
}

/* Reads up to the next LF, CR or CRLF, less any comment. False at the end of the file. */
static bool read_line(Reader *r) {
  int length = 0, next = getc_unlocked(r->file);
  const bool found = next != EOF;
  r->line += found;
  for (bool comment = false; next != EOF && next != '\n' && next != '\r' && reading(r);
       next = getc_unlocked(r->file)) {
    comment = comment || (next == '%' && r->word_count > 0); /* the banner begins with one too */
    if (next == 0) {
      refuse(r, "this is not plain text; is it compressed, or UTF-16?");
    } else if (!comment && length == MAX_LINE_LENGTH) {
      refuse(r, "the line is longer than %d characters", MAX_LINE_LENGTH);
    } else if (!comment) {
      r->text[length++] = (char)next;
    }
  }
  r->text[length] = '\0';
  if (next == '\r' && (next = getc_unlocked(r->file)) != '\n') {
    ungetc(next, r->file);
  }
  if (next == EOF && ferror(r->file)) {
    qs_fail(r->backend, QS_BAD_INPUT, "cannot read the file: %s", strerror(errno));
  }
  return found && reading(r);
}

/* Moves on to the next line that holds words. False at the end of the file. */
static bool next_words(Reader *r) {
  static const char blanks[] = " \t\f\v";
  while (read_line(r)) {
    char *rest = NULL;
    const bool marked = r->line == 1 && strncmp(r->text, "\xEF\xBB\xBF", 3) == 0;
    int count = 0;
    for (char *word = strtok_r(r->text + (marked ? 3 : 0), blanks, &rest); word;
         word = strtok_r(NULL, blanks, &rest), count++) {
      if (count < MAX_WORDS) {
        r->words[count] = word;
      }
    }
    if (count > 0) {
      r->word_count = count;
      return true;
    }
  }
  return false;
}

static int read_choice(const Reader *r, const char *word, const char *const *choices) {
  char list[128] = "";
  for (int k = 0, length = 0; choices[k]; k++) {
    if (strcasecmp(word, choices[k]) == 0) {
      return k;
    }
    length += snprintf(list + length, sizeof list - (size_t)length, k ? ", %s" : "%s", choices[k]);
  }
  refuse(r, "the banner has '%.40s' where it takes one of: %s", word, list);
  return 0;
}

static void read_banner(Reader *r, QsMarket *m) {
  if (!next_words(r)) {
    qs_fail(r->backend, QS_BAD_INPUT, "the file is empty");
  } else if (strcasecmp(r->words[0], "%%MatrixMarket") != 0 || r->word_count != MAX_WORDS) {
    refuse(r, "expected a banner such as '%%%%MatrixMarket matrix coordinate real general'");
  } else {
    read_choice(r, r->words[1], (const char *const[]){"matrix", NULL});
    m->format = (QsMarketFormat)read_choice(r, r->words[2], qs_market_formats);
    r->is_unsigned = strcasecmp(r->words[3], "unsigned-integer") == 0;
    m->field =
        r->is_unsigned ? QS_INTEGERS : (QsMarketField)read_choice(r, r->words[3], qs_market_fields);
    m->symmetry = (QsMarketSymmetry)read_choice(r, r->words[4], qs_market_symmetries);
    if (qs_market_conflict(m)) {
      refuse(r, "%s", qs_market_conflict(m));
    } else if (r->is_unsigned && m->symmetry == QS_SKEW_SYMMETRIC) {
      refuse(r,
             "unsigned integers are skew-symmetric only by wrapping round; save them as general");
    }
  }
}

static int read_whole(const Reader *r, int word, const char *name, int least, int limit) {
  char *end = NULL;
  const long long number = strtoll(r->words[word], &end, 10);
  if (*end) {
    refuse(r, "the %s '%.40s' is not a whole number", name, r->words[word]);
  } else if (number < least || number > limit) {
    refuse(r, "the %s %.40s is out of the range %d to %d", name, r->words[word], least, limit);
  }
  return reading(r) ? (int)number : least;
}

static double read_real(const Reader *r, int word, bool whole) {
  char *text = r->words[word], *end = NULL;
  double number = strtod(text, &end);
  if (*end == 'D' || *end == 'd') { /* Fortran's exponent */
    char *mark = end;
    const char letter = *mark;
    *mark = 'e';
    number = strtod(text, &end);
    *mark = letter;
  }
  if (*end) {
    refuse(r, "'%.40s' is not a number", text);
  } else if (!isfinite(number)) {
    refuse(r, "the value %.40s is not finite", text);
  } else if (whole && number != floor(number)) {
    refuse(r, "the value %.40s is not an integer, as the banner says", text);
  } else if (r->is_unsigned && number < 0) {
    refuse(r, "the value %.40s is negative, but the banner says unsigned", text);
  }
  return number;
}

static void read_sizes(Reader *r, QsMarket *m) {
  /* What it takes to read a matrix, build it and keep a few vectors. */
  enum { ROW_BYTES = 64, ENTRY_BYTES = 48 };
  const bool array = m->format == QS_ARRAY;
  if (!next_words(r) || r->word_count != (array ? 2 : 3)) {
    refuse(r, "expected the sizes: %s", array ? "rows and columns" : "rows, columns and entries");
    return;
  }
  m->rows = read_whole(r, 0, "number of rows", 0, QS_MAX_DIMENSION);
  m->columns = read_whole(r, 1, "number of columns", 0, QS_MAX_DIMENSION);
  if (qs_market_conflict(m)) {
    refuse(r, "%s", qs_market_conflict(m));
  }
  const int64_t count =
      array ? qs_market_array_count(m) : read_whole(r, 2, "number of entries", 0, INT_MAX);
  const double needed = ROW_BYTES * qs_max(m->rows, m->columns) + ENTRY_BYTES * (double)count;
  const double room = (double)qs_host_free_memory();
  if (needed > room) {
    qs_fail(r->backend, QS_NO_MEMORY,
            "line %lld: a %d by %d matrix of %lld entries needs %.3g GB of memory; %.3g GB is free",
            r->line, m->rows, m->columns, (long long)count, 1e-9 * needed, 1e-9 * room);
  } else if (count > INT_MAX) {
    refuse(r, "an array has at most %d values", INT_MAX);
  }
  m->count = reading(r) ? (int)count : 0;
}

static int top_of_column(const QsMarket *m, int column) {
  return m->symmetry == QS_GENERAL ? 0 : column + (m->symmetry == QS_SKEW_SYMMETRIC);
}

static void place_in_array(const QsMarket *m, int k) {
  const bool same_column = k > 0 && m->row_of[k - 1] + 1 < m->rows;
  m->column_of[k] = k == 0 ? 0 : m->column_of[k - 1] + !same_column;
  m->row_of[k] = same_column ? m->row_of[k - 1] + 1 : top_of_column(m, m->column_of[k]);
}

/* A file with a symmetry may hold either triangle. With both, entries would count twice. */
static QsNumber mirror_down(Reader *r, const QsMarket *m, int k, QsNumber value) {
  const int row = m->row_of[k], column = m->column_of[k];
  const bool upper = column > row, skew = m->symmetry == QS_SKEW_SYMMETRIC;
  if (row == column) {
    if (skew && !z_is_zero(value)) {
      refuse(r, "the diagonal of a skew-symmetric matrix is zero");
    } else if (m->symmetry == QS_HERMITIAN && !qs_is_nearly_real(value)) {
      refuse(r, "the diagonal of a Hermitian matrix is real");
    }
    return value;
  }
  r->side_seen[upper] = r->line;
  if (r->side_seen[!upper] > 0) {
    refuse(r, "a %s file holds one triangle, but line %lld is on the other side of the diagonal",
           qs_market_symmetries[m->symmetry], r->side_seen[!upper]);
  }
  m->row_of[k] = upper ? column : row;
  m->column_of[k] = upper ? row : column;
  return upper && skew ? z_subtract(qs_real(0), value)
                       : z_conjugate_if(upper && m->symmetry == QS_HERMITIAN, value);
}

static void read_entry(Reader *r, const QsMarket *m, int k) {
  const int indices = m->format == QS_ARRAY ? 0 : 2;
  const int parts = m->field == QS_PATTERN ? 0 : m->field == QS_COMPLEX_NUMBERS ? 2 : 1;
  if (r->word_count != indices + parts) {
    refuse(r, "an entry of this file (%s %s) has %d number%s, not %d", qs_market_formats[m->format],
           qs_market_fields[m->field], indices + parts, indices + parts == 1 ? "" : "s",
           r->word_count);
    return;
  }
  if (m->format == QS_ARRAY) {
    place_in_array(m, k);
  } else {
    m->row_of[k] = read_whole(r, 0, "row", 1, m->rows) - 1;
    m->column_of[k] = read_whole(r, 1, "column", 1, m->columns) - 1;
  }
  QsNumber value = qs_real(parts > 0 ? read_real(r, indices, m->field == QS_INTEGERS) : 1);
  value.im = parts > 1 ? read_real(r, indices + 1, false) : 0;
  qs_set_number(qs_market_type(m), m->values, k,
                m->symmetry == QS_GENERAL ? value : mirror_down(r, m, k, value));
}

static void read_contents(Reader *r, QsPool *pool, QsMarket *m) {
  read_banner(r, m);
  if (reading(r)) {
    read_sizes(r, m);
  }
  const long long size_line = r->line;
  qs_market_allocate(pool, m);
  for (int k = 0; k < m->count && reading(r); k++) {
    if (next_words(r)) {
      read_entry(r, m, k);
    } else {
      refuse(r, "the file ends after %d of the %d entries that line %lld announces", k, m->count,
             size_line);
    }
  }
  if (reading(r) && next_words(r)) {
    refuse(r, "there are more entries than the %d that line %lld announces", m->count, size_line);
  }
}

QsStatus qs_market_read(QsPool *pool, const char *path, QsMarket *market) {
  Reader reader = {.backend = pool->backend, .file = fopen(path, "rb")};
  *market = (QsMarket){0};
  if (!reader.file) {
    qs_fail(pool->backend, QS_BAD_INPUT, "cannot read the file: %s", strerror(errno));
    return pool->backend->status;
  }
  const locale_t before = qs_enter_c_locale();
  read_contents(&reader, pool, market);
  qs_leave_c_locale(before);
  fclose(reader.file);
  return pool->backend->status;
}
