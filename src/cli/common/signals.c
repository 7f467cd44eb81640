#include "cli/common/signals.h"

#include "io/escape.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

static atomic_int first_signal;
static atomic_long first_second;

/* `timeout` and batch systems send their signal twice, so only a later Ctrl-C means "at once". */
static void note_signal(int number) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  if (first_signal == 0) {
    first_second = now.tv_sec;
    first_signal = number;
  } else if (number == SIGINT && now.tv_sec > first_second + 1) {
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
  }
}

void catch_signals(void) {
  const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
  struct sigaction hangup;
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) { /* no nohup */
    sigaction(SIGHUP, &action, NULL);
  }
  signal(SIGPIPE, SIG_IGN); /* Ctrl-C also ends the program that reads our messages */
}

int stop_signal(void) {
  return first_signal;
}

void tell_how_to_go_on(char *const *words, bool resumes) {
  fputs("the checkpoint is written; to go on, run:\n ", stderr);
  for (char *const *word = words; *word; word++) {
    if (!resumes && strcmp(*word, "--") == 0) {
      fputs(" --resume", stderr);
      resumes = true;
    }
    fputc(' ', stderr);
    write_shell_word(stderr, *word);
  }
  fputs(resumes ? "\n" : " --resume\n", stderr);
}
