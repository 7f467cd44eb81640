#include "expr/tiles.h"

#include "quadsparse/cpu_loops.h"

#include <string.h>

/* An entry of the stack. It has one column unless it uses x, and one row unless it uses y. */
typedef struct {
  int nx, ny;
  Tile tile;
} Operand;

QS_INLINE void broadcast(Operand *a, int nx, int ny) {
  /* NOLINTNEXTLINE(clang-analyzer-core.*): the compiler of programs balances the stack */
  for (int j = 0; a->nx < nx && j < a->ny; j++) {
    const double value = a->tile.values[j][0];
    for (int i = 0; i < TILE_WIDTH; i++) {
      a->tile.values[j][i] = value;
    }
  }
  for (int j = a->ny; j < ny; j++) {
    memcpy(a->tile.values[j], a->tile.values[0], sizeof a->tile.values[j]);
  }
  a->nx = nx;
  a->ny = ny;
}

QS_INLINE void load(Operand *a, const Instruction *step, TilePoints points, double t) {
  const Operation op = step->operation;
  a->nx = op == OP_X ? points.nx : 1;
  a->ny = op == OP_Y ? points.ny : 1;
  for (int j = 0; j < a->ny; j++) {
    for (int i = 0; i < a->nx; i++) {
      a->tile.values[j][i] = op == OP_X   ? points.x[i]
                             : op == OP_Y ? points.y[j]
                             : op == OP_T ? t
                                          : step->number;
    }
  }
}

/* Into the first of the operands, which have one shape. `op` is a constant where that pays. */
QS_INLINE void operate(const Program *program, const Instruction *step, Operation op, Operand *a) {
  const int count = operand_count(op), nx = a->nx;
  for (int j = 0; j < a->ny; j++) {
    double *restrict first = a[0].tile.values[j];
    for (int i = 0; i < nx; i++) {
      first[i] = op == OP_TABLE
                     ? look_up(program->table_rows + step->first_row, step->rows, first[i])
                 : count == 1      ? apply_unary(op, first[i])
                 : op <= OP_DIVIDE ? apply_arithmetic(op, first[i], a[1].tile.values[j][i])
                 : count == 2      ? apply_binary(op, first[i], a[1].tile.values[j][i])
                                   : a[first[i] != 0 ? 1 : 2].tile.values[j][i];
    }
  }
}

/* NOLINTBEGIN(clang-analyzer-core.*): the compiler of programs balances the stack */
QS_WIDE static void run_on_tile(const Program *program, TilePoints points, double t, Tile *tile) {
  Operand stack[PROGRAM_STACK];
  int depth = 0;
  for (const Instruction *step = program->code; step < program->code + program->length; step++) {
    const int count = operand_count(step->operation);
    depth += 1 - count;
    Operand *a = &stack[depth - 1];
    if (count == 0) {
      load(a, step, points, t);
      continue;
    }
    int nx = 1, ny = 1;
    for (int k = 0; k < count; k++) {
      nx = a[k].nx > nx ? a[k].nx : nx;
      ny = a[k].ny > ny ? a[k].ny : ny;
    }
    for (int k = 0; k < count; k++) {
      broadcast(&a[k], nx, ny);
    }
    // clang-format off
    switch (step->operation) {
    case OP_ADD: operate(program, step, OP_ADD, a); break;
    case OP_SUBTRACT: operate(program, step, OP_SUBTRACT, a); break;
    case OP_MULTIPLY: operate(program, step, OP_MULTIPLY, a); break;
    case OP_DIVIDE: operate(program, step, OP_DIVIDE, a); break;
    default: operate(program, step, step->operation, a);
    }
    // clang-format on
  }
  broadcast(stack, points.nx, points.ny);
  memcpy(tile, &stack->tile, (size_t)points.ny * sizeof tile->values[0]);
}
/* NOLINTEND(clang-analyzer-core.*) */

void evaluate_tile(const Program *program, TilePoints points, double t, Tile *tile) {
  const Instruction constant = {.operation = OP_NUMBER, .number = program->constant};
  run_on_tile(program->length > 0 ? program : &(Program){1, 0, &constant, NULL}, points, t, tile);
}
