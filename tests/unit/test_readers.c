/* Seeded damage to case files, overrides, tables, airfoils and polygons. Each must be read, or
 * refused with a message; the sanitized build watches the memory. The argument is the number of
 * trials. */
#include "support.h"

#include "base/text.h"
#include "case/fingerprint.h"
#include "case/load.h"
#include "case/table.h"
#include "io/embedded.h"

#include <string.h>
#include <unistd.h>

enum { LONGEST = 8192 };

static int trials;

/* Each of a few edits cuts some bytes out, and puts in a token, a byte or a part of the text. */
static void damage(char text[LONGEST], const char *good) {
  static const char *const tokens[] = {
      "",  "{",  "}", "(",  ")", "[", "]",  "\"", ",",  ";",  "=",     ".",    "-",           "e",
      "#", "\\", " ", "\n", "0", "x", "/*", "\r", "()", "{}", "1e308", "true", "\xEF\xBB\xBF"};
  snprintf(text, LONGEST, "%s", good);
  for (int edits = 1 + random_below(3); edits > 0; edits--) {
    char old[LONGEST], piece[32] = {(char)(1 + random_below(255))};
    const int length = snprintf(old, sizeof old, "%s", text), at = random_below(length + 1);
    const int cut = random_below((int)qs_min(length - at, 4) + 1), kind = random_below(8);
    if (kind > 0) {
      snprintf(piece, sizeof piece, "%s",
               kind == 1 ? old + random_below(length + 1) : tokens[random_below(COUNT_OF(tokens))]);
    }
    snprintf(text, LONGEST, "%.*s%s%s", at, old, piece, old + at + cut);
  }
}

/* What is accepted must read back from its own copy with the same meaning. */
static void check_copy(const Case *spec) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  assert_non_null(stream);
  write_settings(stream, spec->settings);
  fclose(stream);
  Case copy;
  Error error = {0};
  case_read(&copy, &(CaseSource){"copy.cfg", text, NULL, NULL}, &error);
  assert_string_equal(error.message, "");
  assert_string_equal(case_fingerprint(&copy.arena, &copy), case_fingerprint(&copy.arena, spec));
  case_free(&copy);
  free(text);
}

static bool is_accepted(const char *text, const char *override) {
  Case spec;
  Error error = {0};
  const bool accepted = case_read(
      &spec, &(CaseSource){"case.cfg", text, (const char *[]){override, NULL}, NULL}, &error);
  if (!accepted) {
    assert_int_equal(error.status, EXIT_BAD_INPUT);
    assert_true(strstr(error.message, "case.cfg") || strstr(error.message, "--set"));
  } else if (!spec.inputs) {
    check_copy(&spec);
  }
  case_free(&spec);
  return accepted;
}

static void damaged_cases(void **state) {
  (void)state;
  static const char *const paths[] = {"configs/step.cfg", "configs/cylinder.cfg",
                                      "configs/flapping_foil.cfg", "configs/dye_wake.cfg",
                                      "configs/filter.cfg"};
  int accepted = 0;
  for (int trial = 0; trial < trials; trial++) {
    char text[LONGEST];
    damage(text, strstr(embedded_text(paths[trial % COUNT_OF(paths)]), "\nparameters"));
    accepted += is_accepted(text, NULL);
  }
  assert_in_range(accepted, trials / 100, trials / 2);
}

static void damaged_overrides(void **state) {
  (void)state;
  static const char *const good[] = {
      "parameters.Re=4*25", "bodies.cyl.center=(0.1, 0)", "grid.y={faces=(-1,0,\"1/3\",1);}",
      "output.pictures=(\"solid\",{field=\"pressure\";range=(0,1);window={x=(0,1);};})"};
  int accepted = 0;
  for (int trial = 0; trial < trials; trial++) {
    char text[LONGEST];
    damage(text, good[trial % COUNT_OF(good)]);
    accepted += is_accepted(embedded_text("configs/cylinder.cfg"), text);
  }
  assert_in_range(accepted, trials / 100, trials / 2);
}

static void damaged_tables(void **state) {
  (void)state;
  int accepted = 0;
  for (int trial = 0; trial < trials; trial++) {
    char text[LONGEST];
    damage(text, "Pulse\r\n\"t\",\"u\"\r\n0,1.5\r\n# a note\r\n0.25;-2e3;\r\n1\t3");
    Arena arena = {0};
    Error error = {0};
    Scope scope = {.tables = &(Table){0}};
    const InputFile input = {.path = "f.csv", .bytes = text, .size = strlen(text)};
    const bool good = add_table(&arena, &scope, "f", &input, (ColumnChoice[2]){0}, &error);
    assert_true(good ? scope.row_count > 0 : strstr(error.message, "f.csv") != NULL);
    for (int k = 0; good && k < scope.row_count; k++) {
      assert_true(isfinite(scope.rows[k].value) &&
                  (k == 0 || scope.rows[k].at > scope.rows[k - 1].at));
    }
    accepted += good;
    arena_free(&arena);
  }
  assert_in_range(accepted, trials / 100, 9 * trials / 10);
}

/* The file of a shape with these settings, in each of two forms. */
static void damage_shape_files(const char *settings, const char *const good[2]) {
  FILE *file = tmpfile();
  assert_non_null(file);
  char override[128];
  snprintf(override, sizeof override,
           "bodies.cyl={name=\"a\";%s;file=\"/dev/fd/%d\";center=(0,0);}", settings, fileno(file));
  int accepted = 0;
  for (int trial = 0; trial < trials / 8; trial++) {
    char text[LONGEST];
    damage(text, good[trial % 2]);
    assert_int_equal(ftruncate(fileno(file), 0), 0);
    assert_int_equal(pwrite(fileno(file), text, strlen(text), 0), strlen(text));
    accepted += is_accepted(embedded_text("configs/cylinder.cfg"), override);
  }
  fclose(file);
  assert_in_range(accepted, trials / 800, trials / 10);
}

static void damaged_airfoils(void **state) {
  (void)state;
  static const char *const good[] = {"Selig\n1 0\n0.5 0.1\n0.1 0.05\n0 0\n0.5 -0.05\n1 0\n",
                                     "Lednicer\n3. 3.\n\n0 0\n.5 .1\n1 0\n\n0 0\n.5 -.05\n1 0\n"};
  damage_shape_files("shape=\"airfoil\";chord=1", good);
}

static void damaged_polygons(void **state) {
  (void)state;
  static const char *const good[] = {"Chip\nx,y\n0,0\n9,0\n9,9\n0,9\n\n# hole\n2,2\n5,2\n2,5\n",
                                     ",0,1\n0,0,0\n1,9,0\n2,0,9\n3,,\n4,1,1\n5,3,1\n6,1,3\n"};
  damage_shape_files("shape=\"polygon\";scale=0.1", good);
}

int main(int count, char **words) {
  trials = count > 1 ? (int)strtol(words[1], NULL, 10) : 4000;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(damaged_cases), cmocka_unit_test(damaged_overrides),
      cmocka_unit_test(damaged_tables), cmocka_unit_test(damaged_airfoils),
      cmocka_unit_test(damaged_polygons)};
  return cmocka_run_group_tests(tests, NULL, NULL) > 0;
}
