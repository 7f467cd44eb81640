/* Host arrays, scalars of a type known only at run time, and vectors that may be on the host. */
#ifndef QUADSPARSE_SUPPORT_H
#define QUADSPARSE_SUPPORT_H

#include "quadsparse/matrix.h"

/* Shorter loops are not worth starting threads for. */
enum { QS_PARALLEL_FROM = 1 << 15 };

/* A growing host array. */
typedef struct {
  void *items;
  size_t count, capacity;
} QsList;

/* Adds `count` zeroed items and returns the first, or NULL with the failure recorded. */
void *qs_list_extend(QsBackend *backend, QsList *list, size_t count, size_t size);

/* An array that is filled on the host and then kept in the back end. The CPU uses it where it is,
 * so there it comes from `keeper`; for a GPU it comes from `scratch`, and is uploaded. */
void *qs_draft_array(QsPool *keeper, QsPool *scratch, size_t count, size_t size);
void *qs_keep_array(QsPool *keeper, void *draft, size_t count, size_t size);

/* Back-end memory that grows on demand, losing its contents. */
typedef struct {
  QsPool pool;
  void *memory;
  size_t bytes;
} QsBuffer;

void *qs_buffer_reserve(QsBackend *backend, QsBuffer *buffer, size_t count, size_t size);

bool qs_is_complex(QsType type);
QsNumber qs_get_number(QsType type, const void *array, ptrdiff_t index);
void qs_set_number(QsType type, void *array, ptrdiff_t index, QsNumber number);
bool qs_is_finite(QsNumber number);
bool qs_is_nearly_real(QsNumber number); /* but for a float's rounding */

/* A caller's vectors, and those that the kernels use: the same, or a copy in `buffer`. */
typedef struct {
  QsBackend *backend;
  size_t length, size; /* of a vector, and of an entry */
  QsVectors given, usable;
} QsStaged;

/* A copy gets the values only if they are to be `read`. */
QsStaged qs_stage(QsBackend *backend, QsBuffer *buffer, QsVectors given, int length, QsType type,
                  bool read);

/* Brings a copy's values back to the caller's vectors. */
void qs_unstage(const QsStaged *staged);

/* Vectors `first` to `first + count - 1`. */
QsVectors qs_some_vectors(QsVectors all, QsType type, int first, int count);

#endif
