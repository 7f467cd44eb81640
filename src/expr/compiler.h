/* Compiles an expression's text to a program, folding whatever is constant. */
#pragma once

#include "base/arena.h"
#include "expr/program.h"

extern const char *const input_names[INPUT_SCALARS + 1];

typedef struct {
  const char *name;
  double value;
} Parameter;

typedef struct {
  const char *name;
  int first_row, rows;
} Table;

/* A function of x and y with a value for each cell of a uniform lattice. It is a table of the
 * cells' numbers, which count by rows from the bottom. */
typedef struct {
  Table table;
  int cells[2];
  double low[2], high[2];
  bool bilinear;
} Map;

/* A control is a table in time, whose rows the flow rewrites between steps. */
enum { CONTROL_ROWS = 3 };

/* The names that a case adds to the built-in ones. */
typedef struct {
  int parameter_count, control_count, table_count, map_count, row_count;
  Parameter *parameters, *controls; /* the latter with their first values */
  Table *tables;
  Map *maps;
  TableRow *rows;             /* of all tables and maps, and then of the controls */
  bool marks_parameters;      /* for derivatives: each is a number whose `rows` is 1 + its place */
  bool axisymmetric;          /* else there is no w */
  const char *const *fields;  /* all of them, for a clear refusal; ending with NULL, or NULL */
  const char *const *scalars; /* likewise */
} Scope;

static inline int first_row_of_control(const Scope *scope, int k) {
  return scope->row_count - CONTROL_ROWS * (scope->control_count - k);
}

/* The control that an instruction reads, or -1. */
int control_of(const Scope *scope, const Instruction *instruction);

/* The place of the parameter or control that has this name, or -1. */
int find_parameter(const Parameter *parameters, int count, const char *name);

typedef struct {
  Program program;
  unsigned uses;
  const char *origin; /* the file, line and setting, for messages */
  int scalar_count,
      scalars[MAX_NAMED_SCALARS]; /* those that it names, by their places in the case */
  const char *text;               /* or NULL for a plain number */
} Formula;

/* Returns NULL, or what is wrong with the text. `allowed` says what it may use. */
const char *compile_expression(Arena *arena, const Scope *scope, const char *text, unsigned allowed,
                               Formula *formula);

/* The same formula with all fields at zero. */
Formula without_fields(Arena *arena, Formula formula);

/* By OP_ADD or OP_DIVIDE. */
void apply_constant(Arena *arena, Program *program, Operation operation, double constant);

static inline void add_constant(Arena *arena, Program *program, double constant) {
  apply_constant(arena, program, OP_ADD, constant);
}

/* Whether a name is x, y, t, pi or a function's. */
bool is_reserved_name(const char *name);
