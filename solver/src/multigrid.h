/* One multigrid V-cycle in floats, as a preconditioner for a matrix on a lattice. */
#ifndef QUADSPARSE_MULTIGRID_H
#define QUADSPARSE_MULTIGRID_H

#include "backends.h"

enum { QS_MOST_LEVELS = 128 };

typedef struct {
  QsBackend *backend;
  int count;
  QsLevel levels[QS_MOST_LEVELS];
  QsLastLevels last;
} QsMultigrid;

/* Lays out the levels, with memory from the pool. Failures are recorded in its back end. Cycles
 * read CG's r and state, and work in its q. */
void qs_multigrid_create(QsMultigrid *multigrid, QsPool *pool, const QsLattice *lattice,
                         const QsCgVectors *vectors);
void qs_multigrid_refresh(const QsMultigrid *multigrid, const QsPlan *plan);

/* Leaves z / scale in the finest level's `result`, and hands r . z to CG. */
void qs_multigrid_cycle(const QsMultigrid *multigrid);

#endif
