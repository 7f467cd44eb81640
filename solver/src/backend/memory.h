/* Arrays beside the pools of quadsparse/backend.h. */
#pragma once

#include "quadsparse/backend.h"

/* Shorter loops are not worth starting threads for. */
enum { QS_PARALLEL_FROM = 1 << 15 };

/* A growing host array. */
typedef struct {
  void *items;
  size_t count, capacity;
} QsList;

/* Adds `count` zeroed items and returns the first, or NULL with the failure recorded. */
void *qs_list_extend(QsBackend *backend, QsList *list, size_t count, size_t size);
bool qs_list_append(QsBackend *backend, QsList *list, const void *item, size_t size);

/* An array that is filled on the host and then kept in the back end. The CPU uses it where it is,
 * so there it comes from `keeper`; for a GPU it comes from `scratch`, and is uploaded. */
void *qs_draft_array(QsPool *keeper, QsPool *scratch, size_t count, size_t size);
void *qs_keep_array(QsPool *keeper, void *draft, size_t count, size_t size);

/* As qs_pool_device, but on the CPU each page is first touched by the thread that fills it. */
void *qs_large_array(QsPool *pool, size_t count, size_t size);

/* A back-end array for the host to read: the CPU's own, or a GPU's copy. NULL on failure. */
const void *qs_download_array(QsPool *pool, const void *array, size_t count, size_t size);

/* Back-end memory that grows on demand, losing its contents. */
typedef struct {
  QsPool pool;
  void *memory;
  size_t bytes;
} QsBuffer;

void *qs_buffer_reserve(QsBackend *backend, QsBuffer *buffer, size_t count, size_t size);
