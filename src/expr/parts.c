#include "expr/parts.h"

/* In postfix form, the part that ends at an instruction is a run of them. */
static int start_of_part(const Program *program, int last, unsigned *uses) {
  int first = last + 1;
  for (int wanted = 1; wanted > 0;) {
    const Operation operation = program->code[--first].operation;
    wanted += operand_count(operation) - 1;
    *uses |= variable_of(operation);
  }
  return first;
}

int list_time_factors(const Program *program, Program *factors) {
  int count = 0;
  for (int last = program->length - 1; last >= 0; last--) {
    unsigned uses = 0;
    const int first = start_of_part(program, last, &uses);
    if (uses == USES_T) {
      factors[count++] = (Program){last + 1 - first, 0, program->code + first, program->table_rows};
    }
    last = uses == USES_T || !(uses & USES_T) ? first : last;
  }
  return count;
}
