#include "backend/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct QsPoolBlock {
  struct QsPoolBlock *next;
  void *memory;
  size_t device_bytes; /* zero for host memory */
};

/* The number that follows `label` at the start of a line, or 0. */
static size_t read_figure(const char *path, const char *label) {
  FILE *file = fopen(path, "r");
  size_t figure = 0;
  char line[128];
  while (file && figure == 0 && fgets(line, sizeof line, file)) {
    if (strncmp(line, label, strlen(label)) == 0) {
      figure = strtoull(line + strlen(label), NULL, 10);
    }
  }
  if (file) {
    fclose(file);
  }
  return figure;
}

size_t qs_host_free_memory(void) {
  size_t room = 1024 * read_figure("/proc/meminfo", "MemAvailable:");
  if (room == 0) {
    room = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  }
  const size_t container = read_figure("/sys/fs/cgroup/memory.max", "");
  return container > 0 && container < room ? container : room;
}

static void *pool_allocate(QsPool *pool, size_t count, size_t size, bool device) {
  QsBackend *backend = pool->backend;
  if (backend->status != QS_OK) {
    return NULL;
  }
  const size_t bytes = count > 0 ? count * size : size;
  /* The system would grant more than it has, and end the process when that is used. */
  enum { WORTH_ASKING = 1 << 28 };
  const bool on_host = !device || backend->kind == QS_CPU;
  const bool fits = count <= SIZE_MAX / size &&
                    (!on_host || bytes < WORTH_ASKING || bytes <= qs_host_free_memory());
  struct QsPoolBlock *block = fits ? malloc(sizeof *block) : NULL;
  void *memory = !block ? NULL : device ? backend->ops->allocate(backend, bytes) : calloc(1, bytes);
  if (!memory) {
    free(block);
    qs_fail(backend, QS_NO_MEMORY, "out of %s memory: no room for %.1f MB more",
            on_host ? "host" : "GPU", 1e-6 * (double)count * (double)size);
    return NULL;
  }
  *block = (struct QsPoolBlock){pool->blocks, memory, device ? bytes : 0};
  pool->blocks = block;
  backend->bytes_held += block->device_bytes;
  if (backend->bytes_held > backend->most_bytes_held) {
    backend->most_bytes_held = backend->bytes_held;
  }
  return memory;
}

void *qs_pool_host(QsPool *pool, size_t count, size_t size) {
  return pool_allocate(pool, count, size, false);
}

void *qs_pool_device(QsPool *pool, size_t count, size_t size) {
  return pool_allocate(pool, count, size, true);
}

void *qs_pool_upload(QsPool *pool, const void *from, size_t count, size_t size) {
  void *memory = qs_pool_device(pool, count, size);
  if (memory && count > 0) {
    pool->backend->ops->upload(pool->backend, memory, from, count * size);
  }
  return memory;
}

void qs_pool_free(QsPool *pool) {
  /* The pool may live in one of its own blocks. */
  QsBackend *backend = pool->backend;
  struct QsPoolBlock *block = pool->blocks;
  pool->blocks = NULL;
  while (block) {
    struct QsPoolBlock *next = block->next;
    if (block->device_bytes > 0) {
      backend->ops->release(backend, block->memory);
      backend->bytes_held -= block->device_bytes;
    } else {
      free(block->memory);
    }
    free(block);
    block = next;
  }
}

void *qs_list_extend(QsBackend *backend, QsList *list, size_t count, size_t size) {
  if (backend->status != QS_OK) {
    return NULL;
  }
  if (!list->items || list->count + count > list->capacity) {
    const size_t capacity = 2 * list->count + count + 1;
    void *items = realloc(list->items, capacity * size);
    if (!items) {
      qs_fail(backend, QS_NO_MEMORY, "out of host memory while building a matrix");
      return NULL;
    }
    list->items = items;
    list->capacity = capacity;
  }
  void *first = (char *)list->items + list->count * size;
  list->count += count;
  return memset(first, 0, count * size);
}

bool qs_list_append(QsBackend *backend, QsList *list, const void *item, size_t size) {
  void *slot = qs_list_extend(backend, list, 1, size);
  return slot && memcpy(slot, item, size);
}

void *qs_draft_array(QsPool *keeper, QsPool *scratch, size_t count, size_t size) {
  return qs_pool_host(keeper->backend->kind == QS_CPU ? keeper : scratch, count, size);
}

void *qs_keep_array(QsPool *keeper, void *draft, size_t count, size_t size) {
  return keeper->backend->kind == QS_CPU ? draft : qs_pool_upload(keeper, draft, count, size);
}

void *qs_large_array(QsPool *pool, size_t count, size_t size) {
  return pool_allocate(pool, count, size, pool->backend->kind != QS_CPU);
}

const void *qs_download_array(QsPool *pool, const void *array, size_t count, size_t size) {
  QsBackend *backend = pool->backend;
  void *copy = backend->kind == QS_CPU ? NULL : qs_pool_host(pool, count, size);
  if (copy && count > 0) {
    backend->ops->download(backend, copy, array, count * size);
  }
  return backend->status != QS_OK ? NULL : copy ? copy : array;
}

void *qs_buffer_reserve(QsBackend *backend, QsBuffer *buffer, size_t count, size_t size) {
  if (!buffer->memory || count > buffer->bytes / size) {
    buffer->pool.backend = backend;
    qs_pool_free(&buffer->pool);
    buffer->memory = qs_pool_device(&buffer->pool, count, size);
    buffer->bytes = count * size;
  }
  return buffer->memory;
}
