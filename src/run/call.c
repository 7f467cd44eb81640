#include "run/call.h"

void open_call(Call *call) {
  call->outer_guard = arena_guard(&call->guard);
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain) {
    out_of_memory(sizeof(locale_t));
  }
  call->host_locale = uselocale(plain);
}

void close_call(Call *call) {
  arena_guard(call->outer_guard);
  if (call->host_locale) {
    freelocale(return_to_host(call->host_locale));
  }
}

void bind_call(Call *call, Simulation *sim) {
  call->guard.heap = &sim->heap;
  if (sim->backend.ops) {
    qs_backend_make_current(&sim->backend);
  }
}

bool allows(const Simulation *sim, unsigned access, const char *function, Error *error) {
  if (access & CHANGES && sim->busy) {
    return set_error(error, EXIT_BAD_INPUT, "%s: a callback may only read its simulation",
                     function);
  }
  if ((access & NEEDS_HEALTH && !no_error(&sim->failure)) ||
      (access & NEEDS_FLOW && !sim->has_flow)) {
    return set_error(error, EXIT_RUN_FAILED, "%s: the simulation has failed: %s", function,
                     sim->failure.message);
  }
  return true;
}

void release_simulation(Simulation *sim, const Error *outcome) {
  sim->busy = false;
  if (outcome->status == EXIT_RUN_FAILED && no_error(&sim->failure)) {
    sim->failure = *outcome;
  }
}
