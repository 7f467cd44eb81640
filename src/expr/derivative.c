#include "expr/derivative.h"

Differentiable vary(const Variation *variation, const Formula *formula) {
  Scope scope = *variation->scope;
  Formula marked = {0};
  scope.marks_parameters = true;
  return variation->slopes && formula->text &&
                 !compile_expression(variation->arena, &scope, formula->text, USES_ALL, &marked)
             ? (Differentiable){marked.program, variation->slopes}
             : (Differentiable){formula->program, NULL};
}

bool is_varied(const Variation *variation, const char *text) {
  const Program program = vary(variation, &(Formula){.text = text}).program;
  bool varied = false;
  for (const Instruction *at = program.code; at && at < program.code + program.length; at++) {
    varied = varied ||
             (at->operation == OP_NUMBER && at->rows > 0 && variation->slopes[at->rows - 1] != 0);
  }
  return varied;
}

// clang-format off
static double unary_derivative(Operation operation, double a, double value) {
  switch (operation) {
  case OP_NEGATE: return -1;
  case OP_SIN: return cos(a);
  case OP_COS: return -sin(a);
  case OP_TAN: return 1 + value * value;
  case OP_ASIN: return 1 / sqrt(1 - a * a);
  case OP_ACOS: return -1 / sqrt(1 - a * a);
  case OP_ATAN: return 1 / (1 + a * a);
  case OP_SINH: return cosh(a);
  case OP_COSH: return sinh(a);
  case OP_TANH: return 1 - value * value;
  case OP_ASINH: return 1 / sqrt(a * a + 1);
  case OP_ACOSH: return 1 / sqrt(a * a - 1);
  case OP_ATANH: return 1 / (1 - a * a);
  case OP_EXP: return value;
  case OP_LOG: return 1 / a;
  case OP_LOG2: return M_LOG2E / a;
  case OP_LOG10: return M_LOG10E / a;
  case OP_SQRT: return 0.5 / value;
  case OP_ABS: return apply_unary(OP_SIGN, a);
  case OP_ERF: return M_2_SQRTPI * exp(-a * a);
  case OP_ERFC: return -M_2_SQRTPI * exp(-a * a);
  default: return 0;
  }
}

static Dual binary_dual(Operation operation, Dual a, Dual b) {
  const double value = apply_binary(operation, a.value, b.value);
  switch (operation) {
  case OP_ADD: return dual_sum(a, b);
  case OP_SUBTRACT: return dual_difference(a, b);
  case OP_MULTIPLY: return dual_product(a, b);
  case OP_DIVIDE: return dual_quotient(a, b);
  case OP_POWER: return (Dual){value, dual_power(a, b).slope};
  case OP_MIN: case OP_MAX: return value == a.value ? a : b;
  case OP_MOD: return (Dual){value, a.slope - b.slope * floor(a.value / b.value)};
  case OP_ATAN2:
    return chain_rule((Dual){0, a.slope * b.value - a.value * b.slope}, value,
                      1 / (a.value * a.value + b.value * b.value));
  default: return (Dual){value, 0};
  }
}
// clang-format on

static double table_slope(const TableRow *rows, int count, double at) {
  int low = 0, high = count - 1;
  if (!(at >= rows[low].at && at < rows[high].at)) {
    return 0;
  }
  while (high - low > 1) {
    const int middle = low + (high - low) / 2;
    *(rows[middle].at <= at ? &low : &high) = middle;
  }
  return (rows[high].value - rows[low].value) / (rows[high].at - rows[low].at);
}

Dual differentiate(const Differentiable *expression, double x, double y, double t) {
  const Program *program = &expression->program;
  if (!expression->slopes) {
    return (Dual){evaluate(program, x, y, t), 0};
  }
  Dual stack[PROGRAM_STACK + 1] = {0}, *end = stack;
  for (const Instruction *step = program->code; step < program->code + program->length; step++) {
    const Operation op = step->operation;
    Dual *a = end - operand_count(op);
    if (op == OP_NUMBER) {
      *a = (Dual){step->number, step->rows > 0 ? expression->slopes[step->rows - 1] : 0};
    } else if (operand_count(op) == 0) {
      *a = (Dual){(const double[]){x, y, t}[op - OP_X], 0};
    } else if (op == OP_TABLE) {
      const TableRow *rows = program->table_rows + step->first_row;
      *a = chain_rule(*a, look_up(rows, step->rows, a->value),
                      table_slope(rows, step->rows, a->value));
    } else if (operand_count(op) == 1) {
      const double value = apply_unary(op, a->value);
      *a = chain_rule(*a, value, unary_derivative(op, a->value, value));
    } else {
      *a = op == OP_SELECT ? a[a->value != 0 ? 1 : 2] : binary_dual(op, a[0], a[1]);
    }
    end = a + 1;
  }
  return stack[0];
}
