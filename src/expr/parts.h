/* The parts of an expression that depend on only some of its variables. */
#pragma once

#include "expr/compiler.h"

/* Which of x, y and t an instruction reads by itself. */
static inline unsigned variable_of(Operation operation) {
  return operation == OP_X ? USES_X : operation == OP_Y ? USES_Y : operation == OP_T ? USES_T : 0;
}

/* Lists the largest parts that use t and neither x nor y, and returns their count, which is at most
 * the program's length. While they keep their values, so does the whole, at every point. */
int list_time_factors(const Program *program, Program *factors);
