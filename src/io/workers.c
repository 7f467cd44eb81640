#include "io/workers.h"

#include "quadsparse/loops.h"

#include <locale.h>
#include <omp.h>
#include <signal.h>

#define MAX_BYTES_UNDER_WAY 400e6

void workers_create(Workers *workers) {
  for (int k = 0; k < MAX_JOBS; k++) {
    Job *job = &workers->jobs[k];
    job->arena.lasting = true; /* two threads take from it, and a heap is for one */
    job->next_turn = &workers->jobs[(k + 1) % MAX_JOBS].turn;
    sem_init(&job->turn, 0, k == 0);
  }
}

static void take_step(Job *job, void (*step)(void *task), Heap *heap) {
  ArenaGuard guard = {.heap = heap}, *outer = arena_guard(&guard);
  if (setjmp(guard.escape) != 0) {
    job->error = guard.error;
  } else if (step && no_error(&job->error)) {
    step(job->task);
  }
  arena_guard(outer);
}

static void *do_job(void *subject) {
  Job *job = subject;
  Heap heap = {0};
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), before = uselocale(plain);
  if (!plain) {
    set_error(&job->error, EXIT_RUN_FAILED, "out of host memory: no room for a locale");
  }
  take_step(job, job->steps->prepare, &heap);
  while (sem_wait(&job->turn) != 0) {
  }
  take_step(job, job->steps->in_turn, &heap);
  sem_post(job->next_turn);
  take_step(job, job->steps->work, &heap);
  heap_free(&heap);
  if (plain) {
    freelocale(uselocale(before));
  }
  job->done = true;
  return NULL;
}

void start_job(Workers *workers, const JobSteps *steps, void *task) {
  Job *job = &workers->jobs[workers->started++ % MAX_JOBS];
  job->steps = steps;
  job->task = task;
  job->done = false;
  job->error.status = EXIT_DONE;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  job->has_thread = pthread_create(&job->thread, NULL, do_job, job) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (!job->has_thread) {
    do_job(job);
  }
}

static Job *await_oldest(Workers *workers) {
  Job *job = &workers->jobs[workers->finished++ % MAX_JOBS];
  if (job->has_thread) {
    pthread_join(job->thread, NULL);
  }
  return job;
}

static void finish_oldest(Workers *workers, Error *error) {
  Job *job = await_oldest(workers);
  job->steps->finish(job->task, &job->error);
  arena_free(&job->arena);
  if (!no_error(&job->error)) {
    set_error(error, job->error.status, "%s", job->error.message);
  }
}

/* An ensemble's members have the cores among them already. */
Arena *reserve_job(Workers *workers, double bytes, Error *error) {
  const double cores = omp_in_parallel() ? 2 : qs_max(omp_get_max_threads(), 2);
  const size_t room =
      (size_t)qs_max(qs_min(qs_min(cores, MAX_JOBS), MAX_BYTES_UNDER_WAY / bytes), 1);
  while (workers->started - workers->finished >= room) {
    finish_oldest(workers, error);
  }
  return &workers->jobs[workers->started % MAX_JOBS].arena;
}

bool finish_done_jobs(Workers *workers, Error *error) {
  while (workers->finished < workers->started && workers->jobs[workers->finished % MAX_JOBS].done) {
    finish_oldest(workers, error);
  }
  return no_error(error);
}

bool finish_all_jobs(Workers *workers, Error *error) {
  while (workers->finished < workers->started) {
    finish_oldest(workers, error);
  }
  return no_error(error);
}

void workers_free(Workers *workers) {
  while (workers->finished < workers->started) {
    await_oldest(workers);
  }
  for (int k = 0; k < MAX_JOBS; k++) {
    arena_free(&workers->jobs[k].arena);
  }
}
