/* Jobs that go on beside a run, each on a thread of its own. Only so many are under way at once,
 * and the run's thread takes their results in the order in which it started them. */
#pragma once

#include "base/arena.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

/* The first three run on the job's thread, in the C locale and with all signals blocked. Any of
 * them may be NULL. */
typedef struct {
  void (*prepare)(void *task);
  void (*in_turn)(void *task); /* after that of all earlier jobs, and before that of later ones */
  void (*work)(void *task);
  /* On the run's thread. `error` is set already if the job ran out of memory. */
  void (*finish)(void *task, Error *error);
} JobSteps;

typedef struct {
  Arena arena;
  const JobSteps *steps;
  void *task;
  pthread_t thread;
  bool has_thread;
  atomic_bool done;
  sem_t turn, *next_turn;
  Error error;
} Job;

enum { MAX_JOBS = 12 };

typedef struct {
  size_t started, finished;
  Job jobs[MAX_JOBS];
} Workers;

/* Do not move them afterwards. */
void workers_create(Workers *workers);

/* Waits for the jobs, and drops their results. */
void workers_free(Workers *workers);

/* Waits until there is room for a job that takes about this much memory. The arena is for its task,
 * and lasts until it is finished. */
Arena *reserve_job(Workers *workers, double bytes, Error *error);

/* Starts the job that has been reserved. */
void start_job(Workers *workers, const JobSteps *steps, void *task);

/* Finishes the jobs that are done, or waits and finishes all. */
bool finish_done_jobs(Workers *workers, Error *error);
bool finish_all_jobs(Workers *workers, Error *error);
