/* The expression compiler, against known values and against muParser. */
#include "support.h"

#include "expr/parts.h"
#include "expr/tiles.h"

#include <muParserDLL.h>
#include <string.h>

static Parameter parameters[] = {{"Re", 100}};
static TableRow rows[] = {{0, 1}, {1, 3}, {3, -1}};
static Table tables[] = {{"pulse", 0, 3}};
static const Scope scope = {1, 0, 1, 0, 3, parameters, NULL, tables, .rows = rows};
static const double point[3] = {0.3, -1.7, 2};

static double value_of(const char *text) {
  Arena arena = {0};
  Formula formula = {0};
  const char *error = compile_expression(&arena, &scope, text, USES_ALL, &formula);
  if (error) {
    fail_msg("%s: %s", text, error);
  }
  const double value = evaluate(&formula.program, point[0], point[1], point[2]);
  arena_free(&arena);
  return value;
}

static void known_values(void **state) {
  (void)state;
  const struct {
    const char *text;
    double value;
  } cases[] = {{"-2^2", -4},          {"2^3^2", 512},     {"2^-1", 0.5},
               {"1 - 2 - 3", -4},     {"1/Re", 0.01},     {"pi", 3.141592653589793},
               {"log(exp(2))", 2},    {"mod(-1, 3)", 2},  {"max(1, t, -5)", 2},
               {"pulse(t)", 1},       {"pulse(-9)", 1},   {"pulse(9)", -1},
               {"pulse(0.25)", 1.5},  {"010 + .5", 10.5}, {"y > 0 ? sqrt(y) : t < 1 ? 5 : 7", 7},
               {"0 && 0 || 2 > 1", 1}};
  for (int k = 0; k < COUNT_OF(cases); k++) {
    assert_at_most(fabs(value_of(cases[k].text) - cases[k].value), 0);
  }
}

static const char *random_expression(Arena *arena, int depth) {
  static const char *const leaves[] = {"x", "y", "t", "2", "0.5", "1e-1", "3"};
  static const char *const functions[] = {"sin", "cos", "tanh", "abs", "atan", "sign", ""};
  static const char *const operators[] = {"+", "-", "*", "/", "+", "*"};
  if (depth == 0) {
    return leaves[random_below(COUNT_OF(leaves))];
  }
  const char *a = random_expression(arena, depth - 1);
  const char *b = random_expression(arena, random_below(depth));
  switch (random_below(8)) {
  case 0:
    return arena_printf(arena, "%s(%s)", functions[random_below(COUNT_OF(functions))], a);
  case 1:
    return arena_printf(arena, "(-(%s)^2)", a);
  case 2:
    return arena_printf(arena, "(%s < 0.123 ? %s : min(%s, y))", a, b, a);
  default:
    return arena_printf(arena, "%s %s %s", a, operators[random_below(COUNT_OF(operators))], b);
  }
}

static void random_expressions_agree_with_muparser(void **state) {
  (void)state;
  muParserHandle_t parser = mupCreate(muBASETYPE_FLOAT);
  double variables[3] = {point[0], point[1], point[2]};
  mupDefineVar(parser, "x", &variables[0]);
  mupDefineVar(parser, "y", &variables[1]);
  mupDefineVar(parser, "t", &variables[2]);
  int compared = 0;
  for (int trial = 0; trial < 2000; trial++) {
    Arena arena = {0};
    const char *text = random_expression(&arena, 4);
    mupSetExpr(parser, text);
    const double expected = mupEval(parser), got = value_of(text);
    assert_false(mupError(parser));
    if (fabs(expected) < 1e6 && isfinite(got)) {
      compared++;
      if (fabs(got - expected) > 1e-9 * (1 + fabs(expected))) {
        fail_msg("%s gives %.17g, not %.17g", text, got, expected);
      }
    }
    arena_free(&arena);
  }
  assert_true(compared > 1900);
  mupRelease(parser);
}

static void mistakes_are_named(void **state) {
  (void)state;
  const char *const cases[][2] = {{"1,5", "decimal mark"},
                                  {"y=0.5 ? 1 : 0", "=="},
                                  {"2x", "an operator"},
                                  {"re", "did you mean 'Re'"},
                                  {"sqr(2)", "did you mean 'sqrt'"},
                                  {"0 < x < 1", "chain"},
                                  {"(1", "')'"},
                                  {"", "a value"},
                                  {"x**2", "^"},
                                  {"sin(1, 2)", "one argument"},
                                  {"t", "no meaning"}};
  for (int k = 0; k < COUNT_OF(cases); k++) {
    Arena arena = {0};
    const char *error = compile_expression(&arena, &scope, cases[k][0], USES_SPACE, &(Formula){0});
    if (!error || !strstr(error, cases[k][1])) {
      fail_msg("'%s' gives: %s", cases[k][0], error ? error : "no error");
    }
    arena_free(&arena);
  }
}

/* Whatever the text, it is refused or it evaluates; the sanitizers watch the rest. */
static void random_text_is_safe(void **state) {
  (void)state;
  static const char *const pieces[] = {"(", ")", "x", "1", "-", "^", "?", ":", ",", "min(", "<"};
  int accepted = 0;
  for (int trial = 0; trial < 20000; trial++) {
    char text[4096], *end = text;
    const int repeated = random_below(COUNT_OF(pieces)), repeats = trial % 50 ? 0 : 900;
    for (int k = 0; k <= repeats + trial % 9; k++) {
      end = stpcpy(end, pieces[k < repeats ? repeated : random_below(COUNT_OF(pieces))]);
    }
    Arena arena = {0};
    Formula formula = {0};
    if (!compile_expression(&arena, &scope, text, USES_ALL, &formula)) {
      accepted += isfinite(evaluate(&formula.program, 1, 1, 1)) != 0;
    }
    arena_free(&arena);
  }
  assert_in_range(accepted, 100, 5000);
}

static void time_factors_are_the_largest_parts_in_t_alone(void **state) {
  (void)state;
  const struct {
    const char *text;
    int count;
    double values[2]; /* at t = 2, from the right */
  } cases[] = {{"x*y + 3", 0, {0}},
               {"y*min(t, 1) + sin(x)", 1, {1}},
               {"t < 5 ? 3*t : 1", 1, {6}},
               {"sin(x + t)*(x < pulse(t + 1) ? y : 2)", 2, {-1, 2}}};
  for (int k = 0; k < COUNT_OF(cases); k++) {
    Arena arena = {0};
    Formula formula = {0};
    Program factors[32];
    assert_null(compile_expression(&arena, &scope, cases[k].text, USES_ALL, &formula));
    assert_int_equal(list_time_factors(&formula.program, factors), cases[k].count);
    for (int n = 0; n < cases[k].count; n++) {
      assert_true(evaluate(&factors[n], NAN, NAN, 2) == cases[k].values[n]);
    }
    arena_free(&arena);
  }
}

static void a_tile_has_the_bits_of_its_points(void **state) {
  (void)state;
  static const char *const texts[] = {"2.5",
                                      "t",
                                      "x",
                                      "y/3",
                                      "sin(3*y + t)*cos(x) - x/(1 + y^2)",
                                      "x < y ? pulse(x + t) : min(y, t)",
                                      "t > 1 ? y : x",
                                      "x > 0 ? 1 : -y^x"};
  double x[TILE_WIDTH + 3], y[TILE_HEIGHT + 1];
  for (int k = 0; k < COUNT_OF(x); k++) {
    x[k] = 0.1 * k - 1;
    y[k % COUNT_OF(y)] = 0.07 * k;
  }
  const TilePoints lattice = {x, y, COUNT_OF(x), COUNT_OF(y)};
  for (int k = 0; k < 4 * COUNT_OF(texts); k++) {
    Arena arena = {0};
    Formula formula = {0};
    assert_null(compile_expression(&arena, &scope, texts[k / 4], USES_ALL, &formula));
    const TilePoints points = tile_at(lattice, k % 2 * TILE_WIDTH, k / 2 % 2 * TILE_HEIGHT);
    Tile tile;
    evaluate_tile(&formula.program, points, 2, &tile);
    for (int at = 0; at < points.nx * points.ny; at++) {
      const int i = at % points.nx, j = at / points.nx;
      assert_true(tile.values[j][i] == evaluate(&formula.program, points.x[i], points.y[j], 2));
    }
    arena_free(&arena);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(known_values),
      cmocka_unit_test(random_expressions_agree_with_muparser),
      cmocka_unit_test(mistakes_are_named),
      cmocka_unit_test(random_text_is_safe),
      cmocka_unit_test(a_tile_has_the_bits_of_its_points),
      cmocka_unit_test(time_factors_are_the_largest_parts_in_t_alone)};
  return cmocka_run_group_tests(tests, NULL, NULL) > 0;
}
