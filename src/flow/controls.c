#include "flow/controls.h"

#include <string.h>

static TableRow *rows_of(const Domain *domain, int k) {
  const Scope *scope = &domain->spec->scope;
  return scope->rows + first_row_of_control(scope, k);
}

double control_value(const Domain *domain, int k) {
  return look_up(rows_of(domain, k), CONTROL_ROWS, domain->now.time);
}

static bool reads_control(const Scope *scope, const Formula *formulas, int count, int k) {
  bool reads = false;
  for (const Formula *formula = formulas; formula < formulas + count; formula++) {
    for (int at = 0; at < formula->program.length; at++) {
      reads = reads || control_of(scope, &formula->program.code[at]) == k;
    }
  }
  return reads;
}

bool moves_a_body(const Case *spec, int k) {
  bool moves = false;
  for (const Body *body = spec->bodies; body < spec->bodies + spec->body_count; body++) {
    moves = moves || reads_control(&spec->scope, body->motion, COUNT_OF(body->motion), k) ||
            reads_control(&spec->scope, body->deform, COUNT_OF(body->deform), k);
  }
  return moves;
}

/* A body's velocity is a backward difference, so its ramp reaches a little into the past. */
void ramp_control(Domain *domain, int k, double from, double to, double until) {
  const double now = domain->now.time, back = moves_a_body(domain->spec, k) ? 0.01 : 0;
  const TableRow rows[CONTROL_ROWS] = {
      {now - back * (until - now), from - back * (to - from)}, {now, from}, {until, to}};
  memcpy(rows_of(domain, k), rows, sizeof rows);
}

void hold_control(Domain *domain, int k, double value) {
  ramp_control(domain, k, value, value, domain->now.time);
}

void reset_controls(const Case *spec) {
  const Scope *scope = &spec->scope;
  for (int k = 0; k < scope->control_count * CONTROL_ROWS; k++) {
    scope->rows[first_row_of_control(scope, 0) + k] =
        (TableRow){0, scope->controls[k / CONTROL_ROWS].value};
  }
}

void upload_controls(Domain *domain) {
  const Scope *scope = &domain->spec->scope;
  if (scope->control_count > 0) {
    upload(domain, domain->table_rows + first_row_of_control(scope, 0), rows_of(domain, 0),
           (size_t)scope->control_count * CONTROL_ROWS * sizeof(TableRow));
  }
}

void add_control_columns(Domain *domain) {
  const Scope *scope = &domain->spec->scope;
  for (int k = 0; k < scope->control_count; k++) {
    add_free_column(domain, "control", scope->controls[k].name);
  }
}

void record_controls(const Domain *domain, double *rows, int count) {
  const int columns = domain->history.columns, controls = domain->spec->scope.control_count;
  for (double *row = rows; row < rows + (ptrdiff_t)count * columns; row += columns) {
    for (int k = 0; k < controls; k++) {
      row[columns - controls + k] = look_up(rows_of(domain, k), CONTROL_ROWS, row[COLUMN_TIME]);
    }
  }
}

void archive_controls(Archive *archive, Domain *domain) {
  const Scope *scope = &domain->spec->scope;
  for (int k = 0; k < scope->control_count; k++) {
    char name[96];
    snprintf(name, sizeof name, "control.%s", scope->controls[k].name);
    double value = control_value(domain, k);
    ARCHIVE(archive, name, DOUBLES, value);
    if (is_reading(archive)) {
      hold_control(domain, k, value);
    }
  }
}
