#include "reservoir/drives.h"

static void add_faces(Drives *drives, const Mesh *mesh, const Part *part,
                      const Variation *variation) {
  const int axis = (int)part->side / 2, end = (int)part->side % 2;
  const Differentiable expression = vary(variation, &part->pressure);
  for (int k = part->first; k < part->last; k++) {
    int cell[2] = {k, k};
    cell[axis] = end ? mesh->axis[axis].cells - 1 : 0;
    GivenValue *source = &drives->items[drives->count];
    *source = (GivenValue){&part->pressure, expression, .part = part};
    source->at[axis] = mesh->axis[axis].face[cell[axis] + end];
    source->at[1 - axis] = mesh->axis[1 - axis].centre[k];
    const int at = place(mesh, cell[0], cell[1]);
    drives->connections[drives->count++] =
        (Connection){at, at + (2 * end - 1) * stride_of(mesh, axis), axis, false};
  }
}

Drives list_drives(const Domain *domain, const Variation *variation) {
  const Case *spec = domain->spec;
  const ReservoirCase *reservoir = spec->reservoir;
  const size_t room = (size_t)reservoir->well_count +
                      2 * ((size_t)spec->grid[0].cells + (size_t)spec->grid[1].cells);
  Drives drives = {.items = arena_array(variation->arena, room, sizeof(GivenValue)),
                   .connections = arena_array(variation->arena, room, sizeof(Connection)),
                   .values = arena_array(variation->arena, room, sizeof(Dual))};
  for (const Well *well = reservoir->wells; well < reservoir->wells + reservoir->well_count;
       well++) {
    drives.items[drives.count] =
        (GivenValue){&well->given, .expression = vary(variation, &well->given)};
    drives.connections[drives.count++] =
        (Connection){place(&domain->mesh, well->cell[0], well->cell[1]), .by_rate = well->by_rate};
  }
  for (const Part *part = spec->parts; part < spec->parts + spec->part_count; part++) {
    if (part->type == PRESSURE) {
      add_faces(&drives, &domain->mesh, part, variation);
    }
  }
  for (int k = 0; k < drives.count; k++) {
    drives.vary = drives.vary || drives.items[k].formula->uses & USES_T;
    drives.grounded = drives.grounded || !drives.connections[k].by_rate;
  }
  return drives;
}

static Dual value_at(const GivenValue *source, double time) {
  return differentiate(&source->expression, source->at[0], source->at[1], time);
}

static int rows_up_to(const TableRow *rows, int count, double at) {
  int low = 0;
  while (low < count) {
    const int middle = low + (count - low) / 2;
    low = rows[middle].at <= at ? middle + 1 : low;
    count = rows[middle].at <= at ? count : middle;
  }
  return low;
}

/* Puts an instruction's result in place of its operands. Returns the number of the smooth piece
 * that they lie in. */
static double apply_in_pieces(const Program *program, const Instruction *step, double *a) {
  const Operation op = step->operation;
  const double first = a[0];
  if (op == OP_TABLE) {
    const TableRow *rows = program->table_rows + step->first_row;
    a[0] = look_up(rows, step->rows, first);
    return rows_up_to(rows, step->rows, first);
  }
  a[0] = op == OP_SELECT          ? a[first != 0 ? 1 : 2]
         : operand_count(op) == 1 ? apply_unary(op, first)
         : op <= OP_DIVIDE        ? apply_arithmetic(op, first, a[1])
                                  : apply_binary(op, first, a[1]);
  const bool jumps = (op >= OP_SIGN && op <= OP_ROUND) || (op >= OP_LESS && op <= OP_GREATER_EQUAL);
  return jumps                                          ? a[0]
         : op == OP_MOD                                 ? floor(first / a[1])
         : op == OP_ABS || op == OP_MIN || op == OP_MAX ? a[0] == first
                                                        : 0;
}

/* Whether more lies between two times than smooth pieces and a single row of a table. */
static bool is_crowded(const GivenValue *source, double from, double to) {
  const Program *program = &source->formula->program;
  double stacks[2][PROGRAM_STACK + 1] = {{0}};
  int depth = 0;
  for (int k = 0; k < program->length; k++, depth++) {
    const Instruction *step = &program->code[k];
    const int operands = operand_count(step->operation);
    double pieces[2] = {0, 0};
    depth -= operands;
    for (int end = 0; end < 2; end++) {
      if (operands > 0) {
        pieces[end] = apply_in_pieces(program, step, &stacks[end][depth]);
      } else {
        stacks[end][depth] = (const double[]){step->number, source->at[0], source->at[1],
                                              end ? to : from}[step->operation];
      }
    }
    if (fabs(pieces[1] - pieces[0]) > (step->operation == OP_TABLE)) {
      return true;
    }
  }
  return false;
}

typedef struct {
  const GivenValue *source;
  double size;       /* the largest value so far */
  double resolution; /* in time */
  int splits_left;
} Quadrature;

/* Adaptive Simpson, which closes in on a single jump or kink. A pulse between two of them would
 * pass unseen, so a span that is still `crowded` is split too. */
static Dual integrate(Quadrature *rule, double from, double to, Dual first, Dual last,
                      bool crowded) {
  const double middle = from + (to - from) / 2;
  const Dual centre = value_at(rule->source, middle), ends = dual_sum(first, last);
  const double error = fabs(ends.value - 2 * centre.value) * (to - from);
  rule->size = qs_max(fabs(centre.value), rule->size);
  crowded = crowded && to - from > rule->resolution && is_crowded(rule->source, from, to);
  if ((crowded || error > rule->size * rule->resolution) && rule->splits_left-- > 0) {
    const Dual earlier = integrate(rule, from, middle, first, centre, crowded);
    return dual_sum(earlier, integrate(rule, middle, to, centre, last, crowded));
  }
  return dual_scaled(dual_sum(ends, dual_scaled(centre, 4)), (to - from) / 6);
}

static Dual mean_of(const GivenValue *source, double from, double to) {
  enum { PANELS = 16, SPLITS_A_PANEL = 10000 };
  if (from == to || !(source->formula->uses & USES_T)) {
    return value_at(source, from);
  }
  Dual nodes[PANELS + 1], sum = {0, 0};
  double times[PANELS + 1];
  Quadrature rule = {source, .resolution = 1e-9 * (to - from)};
  for (int k = 0; k <= PANELS; k++) {
    times[k] = k == PANELS ? to : from + (to - from) * k / PANELS;
    nodes[k] = value_at(source, times[k]);
    rule.size = qs_max(fabs(nodes[k].value), rule.size);
  }
  for (int k = 0; k < PANELS; k++) {
    rule.splits_left = SPLITS_A_PANEL;
    sum = dual_sum(sum, integrate(&rule, times[k], times[k + 1], nodes[k], nodes[k + 1], true));
  }
  return dual_scaled(sum, 1 / (to - from));
}

bool find_drives(Drives *drives, const Case *spec, double from, double to, ExitStatus status,
                 Error *error) {
  double net = 0, gross = 0;
  drives->datum = drives->grounded ? INFINITY : 0;
  for (int k = 0; k < drives->count; k++) {
    const GivenValue *source = &drives->items[k];
    const bool alike =
        k > 0 && source[-1].formula == source->formula && !(source->formula->uses & USES_SPACE);
    drives->values[k] = alike ? drives->values[k - 1] : mean_of(source, from, to);
    const double value = drives->values[k].value;
    if (!isfinite(value)) {
      return set_error(error, status, "%s: is not finite %s t = %g", source->formula->origin,
                       from == to ? "at" : "just after", from);
    }
    net += value;
    gross += fabs(value);
    drives->datum = drives->connections[k].by_rate ? drives->datum : qs_min(value, drives->datum);
  }
  for (int k = 0; k < drives->count; k++) {
    drives->values[k].value -= drives->connections[k].by_rate ? 0 : drives->datum;
  }
  return drives->grounded || fabs(net) <= 1e-7 * gross ||
         set_error(
             error, status,
             "%s: wells: the rates add up to %.3g %s t = %g, but the fluids are incompressible and "
             "no pressure is given; balance the rates, which count into the reservoir, or give a "
             "well or a side a pressure",
             spec->path, net, from == to ? "at" : "just after", from);
}
