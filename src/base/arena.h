/* Host memory with one owner. */
#pragma once

#include "base/error.h"

#include <setjmp.h>
#include <stddef.h>

/* Zeroed memory that is freed all at once. Running out of it jumps to the thread's guard, so no
 * caller checks, and none may allocate inside a parallel region. */
typedef struct {
  struct ArenaBlock *blocks;
  bool lasting; /* it belongs to no heap */
} Arena;

void *arena_array(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* The list, or a larger copy of it, with room for one more item. */
void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
void arena_free(Arena *arena);

/* Knows all that arenas hold of what they took under its guards, so that it can free what a jump
 * has left without an owner. Do not move it. */
typedef struct {
  struct ArenaBlock *blocks;
} Heap;

void heap_free(Heap *heap);

typedef struct {
  jmp_buf escape;
  Heap *heap; /* or NULL */
  Error error;
} ArenaGuard;

/* Makes this the thread's guard, and returns the one before. */
ArenaGuard *arena_guard(ArenaGuard *guard);

/* For a failed allocation of any kind: sets the guard's error, and jumps. */
__attribute__((noreturn)) void out_of_memory(size_t bytes);
