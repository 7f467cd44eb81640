/* An expression as a postfix program, and the evaluator that the host and the GPU share. */
#pragma once

#include "quadsparse/loops.h"

/* For a long function that kernels call and do not inline. */
#ifdef __CUDACC__
#define SHARED_CALL static __host__ __device__ __noinline__ __attribute__((unused))
#else
#define SHARED_CALL static inline
#endif

enum { PROGRAM_STACK = 32 };

// clang-format off
typedef enum {
  OP_FIELD = -1, OP_NUMBER, OP_X, OP_Y, OP_T,
  OP_TABLE, OP_NEGATE, OP_SIN, OP_COS, OP_TAN, OP_ASIN, OP_ACOS, OP_ATAN, OP_SINH, OP_COSH, OP_TANH,
  OP_ASINH, OP_ACOSH, OP_ATANH, OP_EXP, OP_LOG, OP_LOG2, OP_LOG10, OP_SQRT, OP_ABS, OP_SIGN,
  OP_FLOOR, OP_CEIL, OP_ROUND, OP_ERF, OP_ERFC,
  OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_POWER, OP_LESS, OP_LESS_EQUAL, OP_GREATER,
  OP_GREATER_EQUAL, OP_EQUAL, OP_UNEQUAL, OP_AND, OP_OR, OP_MIN, OP_MAX, OP_ATAN2, OP_MOD,
  OP_SELECT
} Operation;
// clang-format on

typedef struct {
  Operation operation;
  int first_row, rows; /* of a table; a field's place among the inputs is its first_row */
  double number;
} Instruction;

typedef struct {
  double at, value;
} TableRow;

/* A program of no instructions is its constant. */
typedef struct {
  int length;
  double constant;
  const Instruction *code;
  const TableRow *table_rows;
} Program;

QS_INLINE int operand_count(Operation operation) {
  return operation < OP_TABLE ? 0 : operation < OP_ADD ? 1 : operation < OP_SELECT ? 2 : 3;
}

/* Linear between rows, and level beyond the ends. */
QS_INLINE double look_up(const TableRow *rows, int count, double at) {
  int low = 0, high = count - 1;
  if (at <= rows[low].at || at >= rows[high].at) {
    return at <= rows[low].at ? rows[low].value : rows[high].value;
  }
  while (high - low > 1) {
    const int middle = low + (high - low) / 2;
    *(rows[middle].at <= at ? &low : &high) = middle;
  }
  const double share = (at - rows[low].at) / (rows[high].at - rows[low].at);
  return rows[low].value + share * (rows[high].value - rows[low].value);
}

QS_INLINE double apply_arithmetic(Operation operation, double a, double b) {
  return operation == OP_MULTIPLY ? a * b
         : operation == OP_DIVIDE ? a / b
                                  : a + (operation == OP_ADD ? b : -b);
}

// clang-format off
QS_INLINE double apply_unary(Operation operation, double a) {
  switch (operation) {
  case OP_NEGATE: return -a;
  case OP_SIN: return sin(a);
  case OP_COS: return cos(a);
  case OP_TAN: return tan(a);
  case OP_ASIN: return asin(a);
  case OP_ACOS: return acos(a);
  case OP_ATAN: return atan(a);
  case OP_SINH: return sinh(a);
  case OP_COSH: return cosh(a);
  case OP_TANH: return tanh(a);
  case OP_ASINH: return asinh(a);
  case OP_ACOSH: return acosh(a);
  case OP_ATANH: return atanh(a);
  case OP_EXP: return exp(a);
  case OP_LOG: return log(a);
  case OP_LOG2: return log2(a);
  case OP_LOG10: return log10(a);
  case OP_SQRT: return sqrt(a);
  case OP_ABS: return fabs(a);
  case OP_SIGN: return a > 0 ? 1 : a < 0 ? -1 : a;
  case OP_FLOOR: return floor(a);
  case OP_CEIL: return ceil(a);
  case OP_ROUND: return round(a);
  case OP_ERF: return erf(a);
  default: return erfc(a);
  }
}

QS_INLINE double apply_binary(Operation operation, double a, double b) {
  switch (operation) {
  case OP_POWER: return b == 2 ? a * a : pow(a, b);
  case OP_LESS: return a < b;
  case OP_LESS_EQUAL: return a <= b;
  case OP_GREATER: return a > b;
  case OP_GREATER_EQUAL: return a >= b;
  case OP_EQUAL: return a == b;
  case OP_UNEQUAL: return a != b;
  case OP_AND: return a != 0 && b != 0;
  case OP_OR: return a != 0 || b != 0;
  case OP_MIN: return a < b || isnan(a) ? a : b;
  case OP_MAX: return a > b || isnan(a) ? a : b;
  case OP_ATAN2: return atan2(a, b);
  default: return a - b * floor(a / b);
  }
}
// clang-format on

/* What a program may read of the flow at its point. The scalars are those that it names. */
enum { MAX_NAMED_SCALARS = 8 };
// clang-format off
enum {
  INPUT_U, INPUT_V, INPUT_P, INPUT_VORTICITY, INPUT_SHEAR_RATE, INPUT_CELL_SIZE, INPUT_W,
  INPUT_SCALARS, INPUTS = INPUT_SCALARS + MAX_NAMED_SCALARS
};
// clang-format on

enum { USES_X = 1, USES_Y = 2, USES_T = 4, USES_SPACE = USES_X | USES_Y, USES_ALL = 7 };

/* The fields, in the order of their inputs. */
enum {
  USES_U = 8,
  USES_V = 16,
  USES_P = 32,
  USES_VORTICITY = 64,
  USES_SHEAR_RATE = 128,
  USES_CELL_SIZE = 256,
  USES_W = 512,
  USES_SCALARS = 1024,
  USES_VELOCITY = USES_U | USES_V | USES_W,
  USES_FIELDS = 2047 & ~USES_ALL
};

/* The top of the stack stays in a register. */
QS_INLINE double interpret(const Program *program, double x, double y, double t,
                           const double *inputs) {
  double stack[PROGRAM_STACK], top = 0;
  int depth = 0;
  /* NOLINTBEGIN(clang-analyzer-core.*): the compiler of programs balances the stack */
  for (const Instruction *step = program->code, *end = step + program->length; step < end; step++) {
    Operation op = step->operation;
    if (operand_count(op) == 0) {
      const double value = op == OP_X                 ? x
                           : op == OP_Y               ? y
                           : op == OP_T               ? t
                           : inputs && op == OP_FIELD ? inputs[step->first_row]
                                                      : step->number;
      op = step + 1 < end ? step[1].operation : OP_NUMBER;
      if (op >= OP_ADD && op <= OP_DIVIDE) { /* the commonest pairs need no stack */
        top = apply_arithmetic(op, top, value);
        step++;
      } else {
        stack[depth++] = top;
        top = value;
      }
    } else if (op == OP_TABLE) {
      top = look_up(program->table_rows + step->first_row, step->rows, top);
    } else if (operand_count(op) == 1) {
      top = apply_unary(op, top);
    } else if (op <= OP_DIVIDE) {
      top = apply_arithmetic(op, stack[--depth], top);
    } else if (operand_count(op) == 2) {
      top = apply_binary(op, stack[--depth], top);
    } else {
      depth -= 2;
      top = stack[depth] != 0 ? stack[depth + 1] : top;
    }
  }
  /* NOLINTEND(clang-analyzer-core.*) */
  return top;
}

SHARED_CALL double run_program(const Program *program, double x, double y, double t) {
  return interpret(program, x, y, t, NULL);
}

SHARED_CALL double evaluate_with(const Program *program, const double *at, double t,
                                 const double *inputs) {
  return program->length == 0 ? program->constant : interpret(program, at[0], at[1], t, inputs);
}

QS_INLINE double evaluate(const Program *program, double x, double y, double t) {
  return program->length == 0 ? program->constant : run_program(program, x, y, t);
}
