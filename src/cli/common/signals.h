/* Signals that ask a run to stop in good order. */
#pragma once

#include <stdbool.h>

void catch_signals(void);

/* The first that came, or zero. */
int stop_signal(void);

/* Prints the command line with --resume, which it may have already. */
void tell_how_to_go_on(char *const *words, bool resumes);
