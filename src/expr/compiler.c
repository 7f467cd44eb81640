#include "expr/compiler.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_EXPRESSION = 10000, LONGEST_PROGRAM = 100000, DEEPEST_NESTING = 200 };

typedef struct {
  const char *name;
  Operation operation;
  int precedence;
} Symbol;

static const Symbol functions[] = {
    {"sin", OP_SIN, 0},     {"cos", OP_COS, 0},     {"tan", OP_TAN, 0},     {"asin", OP_ASIN, 0},
    {"acos", OP_ACOS, 0},   {"atan", OP_ATAN, 0},   {"sinh", OP_SINH, 0},   {"cosh", OP_COSH, 0},
    {"tanh", OP_TANH, 0},   {"asinh", OP_ASINH, 0}, {"acosh", OP_ACOSH, 0}, {"atanh", OP_ATANH, 0},
    {"exp", OP_EXP, 0},     {"log", OP_LOG, 0},     {"ln", OP_LOG, 0},      {"log2", OP_LOG2, 0},
    {"log10", OP_LOG10, 0}, {"sqrt", OP_SQRT, 0},   {"abs", OP_ABS, 0},     {"sign", OP_SIGN, 0},
    {"floor", OP_FLOOR, 0}, {"ceil", OP_CEIL, 0},   {"round", OP_ROUND, 0}, {"erf", OP_ERF, 0},
    {"erfc", OP_ERFC, 0},   {"min", OP_MIN, 0},     {"max", OP_MAX, 0},     {"atan2", OP_ATAN2, 0},
    {"mod", OP_MOD, 0},     {"pow", OP_POWER, 0}};

static const Symbol variables[] = {{"x", OP_X, 0}, {"y", OP_Y, 0}, {"t", OP_T, 0}};

const char *const input_names[INPUT_SCALARS + 1] = {"u",          "v",         "p", "vorticity",
                                                    "shear_rate", "cell_size", "w", NULL};

enum { COMPARISON = 3, SIGN = 6 };

/* Longer symbols come before their prefixes. */
static const Symbol operators[] = {{"||", OP_OR, 1},
                                   {"&&", OP_AND, 2},
                                   {"<=", OP_LESS_EQUAL, COMPARISON},
                                   {">=", OP_GREATER_EQUAL, COMPARISON},
                                   {"==", OP_EQUAL, COMPARISON},
                                   {"!=", OP_UNEQUAL, COMPARISON},
                                   {"<", OP_LESS, COMPARISON},
                                   {">", OP_GREATER, COMPARISON},
                                   {"+", OP_ADD, 4},
                                   {"-", OP_SUBTRACT, 4},
                                   {"*", OP_MULTIPLY, 5},
                                   {"/", OP_DIVIDE, 5},
                                   {"^", OP_POWER, SIGN + 1}};

typedef struct {
  Arena *arena;
  const Scope *scope;
  const char *at, *error;
  unsigned allowed, uses;
  Instruction *code;
  size_t capacity;
  int scalar_count, scalars[MAX_NAMED_SCALARS];
  int length, stack, nesting;
} Compiler;

static void complain(Compiler *c, const char *error) {
  c->error = c->error ? c->error : error;
  c->at = "";
}

static char peek(Compiler *c) {
  while (isspace((unsigned char)*c->at)) {
    c->at++;
  }
  return *c->at;
}

static bool accept(Compiler *c, char wanted) {
  const bool found = peek(c) == wanted;
  c->at += found;
  return found;
}

static void complain_expected(Compiler *c, const char *wanted) {
  const char next = peek(c);
  const char *hint = next == ','   ? " (the decimal mark is a point)"
                     : next == '=' ? " (compare with ==)"
                     : next == '*' ? " (a power is written ^)"
                     : next < 0    ? " (only ASCII characters have a meaning)"
                                   : "";
  complain(c, next ? arena_printf(c->arena, "expected %s at '%.20s'%s", wanted, c->at, hint)
                   : arena_printf(c->arena, "expected %s at its end", wanted));
}

static void emit(Compiler *c, Instruction instruction) {
  const int operands = operand_count(instruction.operation);
  c->stack += 1 - operands;
  if (c->stack > PROGRAM_STACK) {
    complain(c, "it is nested too deeply");
  }
  if (c->length == LONGEST_PROGRAM) {
    complain(c, "its maps are nested too deeply");
  }
  if (c->error) {
    return;
  }
  c->code = arena_grow(c->arena, c->code, (size_t)c->length, &c->capacity, sizeof instruction);
  Instruction *first = &c->code[c->length - operands];
  c->code[c->length++] = instruction;
  bool constant = operands > 0;
  for (int k = 0; k < operands; k++) {
    constant = constant && first[k].operation == OP_NUMBER && first[k].rows == 0;
  }
  if (constant) {
    const Program part = {operands + 1, 0, first, c->scope->rows};
    *first = (Instruction){.operation = OP_NUMBER, .number = run_program(&part, 0, 0, 0)};
    c->length -= operands;
  }
}

static const Symbol *find_symbol(const Symbol *symbols, int count, const char *name) {
  for (int k = 0; k < count; k++) {
    if (strcmp(symbols[k].name, name) == 0) {
      return &symbols[k];
    }
  }
  return NULL;
}

bool is_reserved_name(const char *name) {
  return strcmp(name, "pi") == 0 || find_symbol(variables, COUNT_OF(variables), name) ||
         find_symbol(functions, COUNT_OF(functions), name);
}

int control_of(const Scope *scope, const Instruction *instruction) {
  const int row = instruction->first_row - first_row_of_control(scope, 0);
  return instruction->operation == OP_TABLE && row >= 0 ? row / CONTROL_ROWS : -1;
}

int find_parameter(const Parameter *parameters, int count, const char *name) {
  for (int k = 0; k < count; k++) {
    if (strcmp(parameters[k].name, name) == 0) {
      return k;
    }
  }
  return -1;
}

static int find_input(const Scope *scope, const char *name) {
  const int input = find_word(name, input_names);
  return input != INPUT_W || scope->axisymmetric ? input : -1;
}

static bool is_field(const Scope *scope, const char *name) {
  return scope->fields && (find_word(name, scope->fields) >= 0 || find_input(scope, name) >= 0);
}

static void complain_of_field(Compiler *c, const char *name) {
  const char *hint = "";
  for (int k = 0; k < c->scope->parameter_count; k++) {
    const char *parameter = c->scope->parameters[k].name;
    if (strcasecmp(parameter, name) == 0) {
      hint = arena_printf(c->arena, "; did you mean '%s'?", parameter);
    }
  }
  const char *usable = "";
  for (int k = 0; k < COUNT_OF(variables) + INPUT_SCALARS + 1; k++) {
    const int input = k - COUNT_OF(variables);
    if (c->allowed & 1U << k && (input != INPUT_W || c->scope->axisymmetric)) {
      usable = arena_printf(c->arena, "%s%s, ", usable,
                            input < 0               ? variables[k].name
                            : input < INPUT_SCALARS ? input_names[input]
                                                    : "scalars");
    }
  }
  complain(c,
           arena_printf(c->arena,
                        "'%s' is a field, and this setting may use only %sparameters and tables%s",
                        name, usable, hint));
}

static void complain_unknown(Compiler *c, const char *name, bool called) {
  const Scope *scope = c->scope;
  if (is_field(scope, name)) {
    complain_of_field(c, name);
    return;
  }
  const int own =
      scope->table_count + scope->map_count + scope->parameter_count + scope->control_count;
  int count = 0, scalars = 0;
  while (!called && c->allowed & USES_SCALARS && scope->scalars && scope->scalars[scalars]) {
    scalars++;
  }
  const char **names =
      arena_array(c->arena, (size_t)(COUNT_OF(functions) + own + scalars) + 5, sizeof *names);
  for (int k = 0; !called && k < scope->control_count; k++) {
    names[count++] = scope->controls[k].name;
  }
  for (int k = 0; k < (called ? scope->table_count : scope->parameter_count); k++) {
    names[count++] = called ? scope->tables[k].name : scope->parameters[k].name;
  }
  for (int k = 0; called && k < scope->map_count; k++) {
    names[count++] = scope->maps[k].table.name;
  }
  for (int k = 0; k < (called ? COUNT_OF(functions) : COUNT_OF(variables)); k++) {
    if (called || c->allowed & (1U << k)) {
      names[count++] = called ? functions[k].name : variables[k].name;
    }
  }
  for (int k = 0; !called && k < INPUT_SCALARS; k++) {
    if (c->allowed & 1U << (COUNT_OF(variables) + k) && find_input(scope, input_names[k]) >= 0) {
      names[count++] = input_names[k];
    }
  }
  for (int k = 0; k < scalars; k++) {
    names[count++] = scope->scalars[k];
  }
  names[count] = called ? NULL : "pi";
  complain(c, arena_printf(c->arena, "unknown %s '%s'%s", called ? "function" : "name", name,
                           suggestion(c->arena, name, names)));
}

static void parse_conditional(Compiler *c);

static void apply(Compiler *c, Operation operation, double number) {
  emit(c, (Instruction){OP_NUMBER, .number = number});
  emit(c, (Instruction){.operation = operation});
}

/* The argument that starts at `text`, as a map's cell on an axis: a whole number, or between the
 * centres a fraction. A point on a face belongs to the cell beyond it, even after rounding. */
static const char *emit_cell(Compiler *c, const Map *map, int axis, const char *text) {
  c->at = c->error ? "" : text;
  parse_conditional(c);
  apply(c, OP_SUBTRACT, map->low[axis]);
  apply(c, OP_MULTIPLY, map->cells[axis] / (map->high[axis] - map->low[axis]));
  apply(c, OP_ADD, map->bilinear ? -0.5 : 1e-9);
  if (!map->bilinear) {
    emit(c, (Instruction){.operation = OP_FLOOR});
  }
  apply(c, OP_MAX, 0);
  apply(c, OP_MIN, map->cells[axis] - 1);
  return c->at;
}

/* The table interpolates along x by itself. Between two of the map's rows, each is looked up and
 * weighted. Programs have no variables, so the arguments are compiled for each use. */
static void parse_map(Compiler *c, const Map *map) {
  const char *x = c->at, *y = NULL, *end = NULL;
  for (int upper = 0; upper <= map->bilinear; upper++) {
    emit_cell(c, map, 0, x);
    if (!accept(c, ',')) {
      complain(c, arena_printf(c->arena, "the map %s takes two arguments", map->table.name));
    }
    y = c->at;
    end = emit_cell(c, map, 1, y);
    if (map->bilinear) {
      emit(c, (Instruction){.operation = upper ? OP_CEIL : OP_FLOOR});
    }
    apply(c, OP_MULTIPLY, map->cells[0]);
    emit(c, (Instruction){.operation = OP_ADD});
    emit(c, (Instruction){OP_TABLE, map->table.first_row, map->table.rows, 0});
    if (map->bilinear) {
      emit_cell(c, map, 1, y);
      apply(c, OP_MOD, 1);
      apply(c, OP_SUBTRACT, !upper);
      emit(c, (Instruction){.operation = OP_MULTIPLY});
      emit(c, (Instruction){.operation = upper ? OP_ADD : OP_NEGATE});
    }
  }
  c->at = c->error ? "" : end;
  if (!accept(c, ')')) {
    complain_expected(c, "')'");
  }
}

static void parse_call(Compiler *c, const char *name) {
  for (const Map *map = c->scope->maps; map < c->scope->maps + c->scope->map_count; map++) {
    if (strcmp(map->table.name, name) == 0) {
      parse_map(c, map);
      return;
    }
  }
  const Symbol *function = find_symbol(functions, COUNT_OF(functions), name);
  Instruction call = {.operation = function ? function->operation : OP_NUMBER};
  for (int k = 0; k < c->scope->table_count; k++) {
    const Table *table = &c->scope->tables[k];
    if (strcmp(table->name, name) == 0) {
      call = (Instruction){OP_TABLE, table->first_row, table->rows, 0};
    }
  }
  const int wanted = operand_count(call.operation);
  if (wanted == 0) {
    complain_unknown(c, name, true);
  }
  const bool any_number = call.operation == OP_MIN || call.operation == OP_MAX;
  int given = 0;
  do {
    parse_conditional(c);
    if (++given == wanted || (any_number && given > wanted)) {
      emit(c, call);
    }
  } while (accept(c, ','));
  if (!accept(c, ')')) {
    complain_expected(c, "')'");
  }
  if (given < wanted || (given > wanted && !any_number)) {
    complain(c, arena_printf(c->arena, "%s takes %s, not %d", name,
                             wanted == 1 ? "one argument" : "two arguments", given));
  }
}

static void read_control(Compiler *c, int k) {
  c->uses |= USES_T;
  if (!(c->allowed & USES_T)) {
    complain(
        c, arena_printf(c->arena,
                        "%s is a control, and this setting cannot change in time; use a parameter",
                        c->scope->controls[k].name));
  }
  emit(c, (Instruction){.operation = OP_T});
  emit(c, (Instruction){OP_TABLE, first_row_of_control(c->scope, k), CONTROL_ROWS, k});
}

static int input_of_scalar(Compiler *c, int scalar) {
  int place = 0;
  while (place < c->scalar_count && c->scalars[place] != scalar) {
    place++;
  }
  if (place == MAX_NAMED_SCALARS) {
    complain(c, arena_printf(c->arena, "it names more than %d scalars", MAX_NAMED_SCALARS));
  } else if (place == c->scalar_count) {
    c->scalars[c->scalar_count++] = scalar;
  }
  return INPUT_SCALARS + place;
}

/* A scalar goes before a built-in field of its name. The instruction's number tells which it is. */
static bool read_field(Compiler *c, const char *name) {
  const int scalar = c->scope->scalars ? find_word(name, c->scope->scalars) : -1;
  const int input = scalar >= 0 ? INPUT_SCALARS : find_input(c->scope, name);
  if (input < 0 || !(c->allowed & USES_U << input)) {
    return false;
  }
  c->uses |= USES_U << input;
  emit(c, (Instruction){OP_FIELD, scalar >= 0 ? input_of_scalar(c, scalar) : input, 0,
                        input + (scalar >= 0 ? scalar : 0)});
  return true;
}

static void parse_name(Compiler *c) {
  const char *start = c->at;
  while (isalnum((unsigned char)*c->at) || *c->at == '_') {
    c->at++;
  }
  const char *name = arena_printf(c->arena, "%.*s", (int)(c->at - start), start);
  if (accept(c, '(')) {
    parse_call(c, name);
    return;
  }
  const Symbol *variable = find_symbol(variables, COUNT_OF(variables), name);
  if (variable) {
    c->uses |= 1U << (variable - variables);
    if (c->uses & ~c->allowed) {
      complain(c, arena_printf(c->arena, "%s has no meaning here", name));
    }
    emit(c, (Instruction){.operation = variable->operation});
    return;
  }
  const Scope *scope = c->scope;
  const int control = find_parameter(scope->controls, scope->control_count, name);
  if (control >= 0) {
    read_control(c, control);
    return;
  }
  const int parameter = find_parameter(scope->parameters, scope->parameter_count, name);
  if (parameter < 0 && strcmp(name, "pi") != 0 && read_field(c, name)) {
    return;
  }
  for (int k = 0; parameter < 0 && k < scope->map_count; k++) {
    if (strcmp(scope->maps[k].table.name, name) == 0) {
      complain(c, arena_printf(c->arena, "%s is a map; write %s(x, y)", name, name));
    }
  }
  if (parameter < 0 && strcmp(name, "pi") != 0) {
    complain_unknown(c, name, false);
  }
  emit(c, (Instruction){OP_NUMBER, .rows = scope->marks_parameters ? 1 + parameter : 0,
                        .number = parameter < 0 ? M_PI : scope->parameters[parameter].value});
}

static void parse_operators(Compiler *c, int lowest);

static void parse_operand(Compiler *c) {
  const unsigned char next = (unsigned char)peek(c);
  if (accept(c, '-') || accept(c, '+')) {
    parse_operators(c, SIGN);
    if (next == '-') {
      emit(c, (Instruction){.operation = OP_NEGATE});
    }
  } else if (accept(c, '(')) {
    parse_conditional(c);
    if (!accept(c, ')')) {
      complain_expected(c, "an operator or ')'");
    }
  } else if (isalpha(next) || next == '_') {
    parse_name(c);
  } else if (isdigit(next) || (next == '.' && isdigit((unsigned char)c->at[1]))) {
    char *end = NULL;
    const double number = strtod(c->at, &end);
    c->at = end;
    emit(c, (Instruction){.operation = OP_NUMBER, .number = number});
  } else {
    complain_expected(c, "a value");
  }
}

static const Symbol *next_operator(Compiler *c) {
  peek(c);
  for (int k = 0; k < COUNT_OF(operators); k++) {
    if (strncmp(c->at, operators[k].name, strlen(operators[k].name)) == 0) {
      return &operators[k];
    }
  }
  return NULL;
}

/* Precedence climbing. A power binds to the right, and more tightly than a sign. */
static void parse_operators(Compiler *c, int lowest) {
  if (++c->nesting > DEEPEST_NESTING) {
    complain(c, "it is nested too deeply");
  }
  parse_operand(c);
  bool compared = false;
  for (const Symbol *op = next_operator(c); op && op->precedence >= lowest; op = next_operator(c)) {
    c->at += strlen(op->name);
    if (compared && op->precedence == COMPARISON) {
      complain(c, "comparisons do not chain; write a < b && b < c");
    }
    compared = op->precedence == COMPARISON;
    parse_operators(c, op->precedence + (op->operation != OP_POWER));
    emit(c, (Instruction){.operation = op->operation});
  }
  c->nesting--;
}

static void parse_conditional(Compiler *c) {
  parse_operators(c, 1);
  if (accept(c, '?')) {
    parse_conditional(c);
    if (!accept(c, ':')) {
      complain_expected(c, "':'");
    }
    parse_conditional(c);
    emit(c, (Instruction){.operation = OP_SELECT});
  }
}

const char *compile_expression(Arena *arena, const Scope *scope, const char *text, unsigned allowed,
                               Formula *formula) {
  if (strlen(text) > LONGEST_EXPRESSION) {
    return arena_printf(arena, "it is longer than the limit of %d characters", LONGEST_EXPRESSION);
  }
  Compiler c = {.arena = arena, .scope = scope, .at = text, .allowed = allowed};
  parse_conditional(&c);
  if (peek(&c)) {
    complain_expected(&c, "an operator");
  }
  if (!c.error) {
    formula->uses = c.uses;
    formula->text = text;
    formula->scalar_count = c.scalar_count;
    memcpy(formula->scalars, c.scalars, sizeof c.scalars);
    formula->program = c.uses || scope->marks_parameters
                           ? (Program){c.length, 0, c.code, scope->rows}
                           : (Program){.constant = c.code[0].number};
  }
  return c.error;
}

Formula without_fields(Arena *arena, Formula formula) {
  Program *program = &formula.program;
  Instruction *code = arena_array(arena, (size_t)program->length, sizeof *code);
  for (int k = 0; k < program->length; k++) {
    code[k] = program->code[k].operation == OP_FIELD ? (Instruction){.operation = OP_NUMBER}
                                                     : program->code[k];
  }
  program->code = code;
  formula.uses &= USES_ALL;
  *program = formula.uses ? *program : (Program){.constant = evaluate(program, 0, 0, 0)};
  return formula;
}

void apply_constant(Arena *arena, Program *program, Operation operation, double constant) {
  program->constant =
      operation == OP_ADD ? program->constant + constant : program->constant / constant;
  if (program->length > 0) {
    Instruction *code = arena_array(arena, (size_t)program->length + 2, sizeof *code);
    memcpy(code, program->code, (size_t)program->length * sizeof *code);
    code[program->length++] = (Instruction){OP_NUMBER, .number = constant};
    code[program->length++] = (Instruction){.operation = operation};
    program->code = code;
  }
}
