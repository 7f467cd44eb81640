/* librsbflow as a host program sees it, in the environment's locale. RSBFLOW names the command. */
#include "simulation_support.h"

#include <hdf5.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>

#define TIMED_FILES "-x summary.json -x report.html -x checkpoint.h5 -x .rsbflow-files"
#define SHELL(command) assert_int_equal(system(command), 0)

static char host_number[8];

static bool is_in_hosts_locale(void) {
  char number[sizeof host_number];
  snprintf(number, sizeof number, "%.1f", 1.5);
  return strcmp(number, host_number) == 0 && uselocale((locale_t)0) == LC_GLOBAL_LOCALE;
}

/* Each test has an empty folder to work in. */
static int enter_folder(void **state) {
  char name[] = "test-XXXXXX";
  (void)state;
  return mkdtemp(name) ? chdir(name) : -1;
}

static int leave_folder(void **state) {
  (void)state;
  return is_in_hosts_locale() ? chdir("..") : -1;
}

static void run_command(const char *options) {
  FILE *file = fopen("case.cfg", "w");
  assert_true(file && fputs(wake, file) >= 0 && fclose(file) == 0);
  char command[256];
  snprintf(command, sizeof command, "\"$RSBFLOW\" case.cfg --quiet --backend %s %s >said 2>&1",
           backend == RSBFLOW_CUDA ? "cuda" : "cpu", options);
  SHELL(command);
}

static void assert_in_summary(rsbflow_simulation *sim, const char *text) {
  char *summary = NULL;
  OK(rsbflow_get_summary(sim, &summary));
  if (!strstr(summary, text)) {
    fail_msg("no %s in %s", text, summary);
  }
  free(summary);
}

static void assert_in_snapshot(rsbflow_simulation *sim, const char *path, const char *name) {
  const rsbflow_array ours = field(sim, name);
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t set = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(set);
  hsize_t shape[3];
  assert_int_equal(H5Sget_simple_extent_dims(space, shape, NULL), ours.rank);
  for (int d = 0; d < ours.rank; d++) {
    assert_int_equal(shape[d], ours.shape[d]);
  }
  rsbflow_array theirs = ours;
  theirs.values = calloc(ours.count, sizeof(double));
  assert_true(H5Dread(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, theirs.values) >= 0);
  assert_same_array(ours, theirs);
  H5Sclose(space);
  H5Dclose(set);
  H5Fclose(file);
}

static void a_run_without_a_folder_has_the_commands_bits_and_writes_nothing(void **state) {
  (void)state;
  rsbflow_simulation *sim = create((rsbflow_options){0});
  OK(rsbflow_run(sim));
  SHELL("test -z \"$(ls -A)\"");
  run_command("--output theirs --set 'output.fields=(\"pressure\", \"velocity\", \"velocity_mean\","
              "\"T\", \"T_rms\", \"vorticity\", \"solid\", \"u_face\", \"v_face\")'");
  for (const char *const *name = LIST("x", "y", "pressure", "velocity", "velocity_mean", "T",
                                      "T_rms", "vorticity", "solid", "u_face", "v_face");
       *name; name++) {
    assert_in_snapshot(sim, "theirs/snapshot_000002.h5", *name);
  }
  assert_in_summary(sim, "\"status\": \"finished\"");
  assert_in_summary(sim, "\"time\": 0.5,");
  assert_in_summary(sim, "\"cells\": 800,");
  OK(rsbflow_free(sim));
}

/* Rows of over a hundred columns are turned into text by OpenMP's threads. */
static void a_folder_gets_the_commands_files(void **state) {
  (void)state;
  char probes[2048] = "probes=({ name = \"p\"; at = (1.5, 0.5); }";
  for (int k = 0; k < 25; k++) {
    sprintf(strchr(probes, '\0'), ", { name = \"p%d\"; at = (1.%02d, 0.5); }%s", k, k,
            k < 24 ? "" : ")");
  }
  assert_int_equal(setenv("PROBES", probes, 1), 0);
  run_command("--output theirs --set \"$PROBES\"");
  rsbflow_simulation *sim =
      create((rsbflow_options){.path = "case.cfg", .overrides = LIST(probes), .output = "ours"});
  OK(rsbflow_run(sim));
  assert_non_null(rsbflow_column_name(sim, 101));
  OK(rsbflow_free(sim));
  SHELL("diff -r " TIMED_FILES " ours theirs && test -s ours/report.html");
}

static void spans_are_met_exactly_and_may_pass_the_end(void **state) {
  (void)state;
  rsbflow_simulation *sim = create((rsbflow_options){.overrides = LIST("time.steps=2")});
  OK(rsbflow_advance(sim, 0));
  assert_true(rsbflow_time(sim) == 0);
  OK(rsbflow_advance(sim, 0.3));
  assert_true(rsbflow_time(sim) == 0.3);
  OK(rsbflow_advance(sim, 0.4));
  OK(rsbflow_run(sim));
  const rsbflow_array times = column(sim, "time");
  assert_true(times.count > 10 && times.values[0] == 0 &&
              times.values[times.count - 1] == 0.3 + 0.4);
  free(times.values);
  OK(rsbflow_free(sim));
}

static void spans_that_add_up_to_the_end_leave_no_sliver_of_a_step(void **state) {
  (void)state;
  rsbflow_simulation *sim = create((rsbflow_options){.overrides = LIST("output.every=0.15")});
  for (int k = 0; k < 10; k++) {
    OK(rsbflow_advance(sim, 0.05));
  }
  OK(rsbflow_run(sim));
  const rsbflow_array steps = column(sim, "dt");
  for (size_t k = 1; k < steps.count; k++) {
    assert_true(steps.values[k] > 1e-4);
  }
  assert_true(rsbflow_time(sim) == 0.5);
  free(steps.values);
  OK(rsbflow_free(sim));
}

static void a_thinned_history_ends_with_the_last_step(void **state) {
  (void)state;
  rsbflow_simulation *sim =
      create((rsbflow_options){.overrides = LIST("output.history_every=4", "time.steps=10")});
  OK(rsbflow_run(sim));
  const rsbflow_array steps = column(sim, "step");
  assert_int_equal(steps.count, 4);
  assert_memory_equal(steps.values, ((double[]){0, 4, 8, 10}), 4 * sizeof(double));
  free(steps.values);
  OK(rsbflow_free(sim));
}

static void *advance_twice_and_run(void *sim) {
  return rsbflow_advance(sim, 0.1) || rsbflow_advance(sim, 0.2) || rsbflow_run(sim) ? NULL : sim;
}

static void simulations_do_not_disturb_each_other(void **state) {
  (void)state;
  const char *const *overrides[] = {NULL, LIST("parameters.nu=0.05")};
  const char *folders[][2] = {{"alone0", "threaded0"}, {"alone1", "threaded1"}};
  rsbflow_simulation *alone[2], *by_turns[2], *threaded[2];
  pthread_t threads[2];
  for (int k = 0; k < 2; k++) {
    alone[k] = create((rsbflow_options){.overrides = overrides[k], .output = folders[k][0]});
    assert_non_null(advance_twice_and_run(alone[k]));
    by_turns[k] = create((rsbflow_options){.overrides = overrides[k]});
    threaded[k] = create((rsbflow_options){.overrides = overrides[k], .output = folders[k][1]});
  }
  for (int k = 0; k < 2; k++) {
    assert_int_equal(pthread_create(&threads[k], NULL, advance_twice_and_run, threaded[k]), 0);
  }
  for (int k = 0; k < 6; k++) {
    OK(k < 4 ? rsbflow_advance(by_turns[k % 2], k < 2 ? 0.1 : 0.2) : rsbflow_run(by_turns[k % 2]));
  }
  for (int k = 0; k < 2; k++) {
    void *result = NULL;
    assert_true(pthread_join(threads[k], &result) == 0 && result);
    assert_same(alone[k], by_turns[k]);
    assert_same(alone[k], threaded[k]);
    OK(rsbflow_free(alone[k]) || rsbflow_free(by_turns[k]) || rsbflow_free(threaded[k]));
  }
  SHELL("diff -r " TIMED_FILES " alone0 threaded0 && diff -r " TIMED_FILES " alone1 threaded1");
  SHELL("! cmp -s alone0/history.csv alone1/history.csv");
}

static void a_restored_state_goes_on_with_the_same_bits(void **state) {
  (void)state;
  rsbflow_simulation *unbroken = create((rsbflow_options){0}),
                     *first = create((rsbflow_options){0}), *like = create((rsbflow_options){0});
  rsbflow_state *start = NULL, *saved = NULL;
  OK(rsbflow_advance(unbroken, 0.2) || rsbflow_run(unbroken));
  OK(rsbflow_save(first, &start) || rsbflow_advance(first, 0.2) || rsbflow_save(first, &saved));
  OK(rsbflow_advance(first, 0.7) || rsbflow_restore(first, saved));
  assert_true(rsbflow_time(first) == 0.2);
  OK(rsbflow_run(first));
  assert_same(unbroken, first);
  OK(rsbflow_free(first));
  OK(rsbflow_restore(like, saved) || rsbflow_run(like));
  assert_same(unbroken, like);
  OK(rsbflow_restore(like, start) || rsbflow_advance(like, 0.2) || rsbflow_run(like));
  assert_same(unbroken, like);
  OK(rsbflow_free(like) || rsbflow_free(unbroken));
  rsbflow_free_state(start);
  rsbflow_free_state(saved);
}

static void an_unlike_state_is_refused_by_name(void **state) {
  (void)state;
  rsbflow_simulation *first = create((rsbflow_options){0});
  rsbflow_state *saved = NULL;
  OK(rsbflow_advance(first, 0.2) || rsbflow_save(first, &saved) || rsbflow_free(first));
  const char *changes[][2] = {
      {"parameters.nu=0.5", "fluid.kinematic_viscosity is 0.5, but was 0.02"},
      {"grid.x.cells=41", "grid.x.cells is 41, but was 40"},
      {"output.average_from=0.1", "output.average_from"}};
  for (int k = 0; k < 3; k++) {
    rsbflow_simulation *other = create((rsbflow_options){.overrides = LIST(changes[k][0])});
    REFUSED(rsbflow_restore(other, saved), changes[k][1]);
    assert_true(rsbflow_time(other) == 0);
    OK(rsbflow_advance(other, 0.01) || rsbflow_free(other));
  }
  rsbflow_free_state(saved);
}

static void a_failed_simulation_can_be_read_and_restored(void **state) {
  (void)state;
  const rsbflow_options doomed = {.overrides = LIST("forcing.x=0*sqrt(1 - t)")};
  rsbflow_simulation *sim = create(doomed), *sound = create(doomed);
  rsbflow_state *saved = NULL, *late = NULL;
  rsbflow_array array;
  OK(rsbflow_advance(sim, 0.2) || rsbflow_save(sim, &saved));
  FAILS(rsbflow_advance(sim, 1), "forcing.x");
  FAILS(rsbflow_run(sim), "rsbflow_run: the simulation has failed: ");
  FAILS(rsbflow_get_field(sim, "T", &array), "has failed");
  FAILS(rsbflow_save(sim, &late), "has failed");
  assert_true(!array.values && !late);
  assert_in_summary(sim, "\"status\": \"failed\"");
  array = column(sim, "time");
  assert_true(array.values[array.count - 1] > 0.9);
  free(array.values);
  OK(rsbflow_restore(sim, saved) || rsbflow_run(sim));
  OK(rsbflow_advance(sound, 0.2) || rsbflow_run(sound));
  assert_same(sim, sound);
  OK(rsbflow_free(sim) || rsbflow_free(sound));
  rsbflow_free_state(saved);
}

static void freeing_completes_a_folder_from_which_a_run_resumes(void **state) {
  (void)state;
  rsbflow_simulation *unbroken = create((rsbflow_options){0});
  rsbflow_simulation *sim = create((rsbflow_options){.output = "out"});
  OK(rsbflow_advance(unbroken, 0.2) || rsbflow_run(unbroken));
  OK(rsbflow_advance(sim, 0.2) || rsbflow_free(sim));
  SHELL("grep -q '\"status\": \"stopped\"' out/summary.json");
  sim = create((rsbflow_options){.output = "out", .resume = true});
  assert_true(rsbflow_time(sim) == 0.2);
  OK(rsbflow_run(sim));
  assert_same_fields(sim, unbroken);
  assert_same_array(column(sim, "time"), column(unbroken, "time"));
  OK(rsbflow_advance(sim, 0.25) || rsbflow_free(sim) || rsbflow_free(unbroken));
  SHELL("grep -q '\"time\": 0.75' out/summary.json && test -s out/snapshot_000003.h5");
}

static void restoring_starts_the_folder_afresh(void **state) {
  (void)state;
  rsbflow_simulation *sim = create((rsbflow_options){.output = "out"});
  rsbflow_state *saved = NULL;
  OK(rsbflow_advance(sim, 0.2) || rsbflow_save(sim, &saved) || rsbflow_run(sim));
  OK(rsbflow_restore(sim, saved) || rsbflow_run(sim) || rsbflow_free(sim));
  SHELL("cd out && cmp history.csv previous-1/history.csv &&"
        "cmp snapshot_000002.h5 previous-1/snapshot_000002.h5");
  rsbflow_free_state(saved);
}

/* A stretched, doubly periodic box of fluid at rest. */
static const char box[] =
    "grid = { x = { range = (0, \"2*pi\"); cells = 32; };"
    "  y = { range = (0, \"2*pi\"); cells = 48; cluster = 1.5; }; };"
    "fluid = { kinematic_viscosity = 0.1; }; time = { end = 1; max_dt = 0.02; };"
    "boundary = { left = { type = \"periodic\"; }; right = { type = \"periodic\"; };"
    "  bottom = { type = \"periodic\"; }; top = { type = \"periodic\"; }; };"
    "scalars = ( { name = \"T\"; diffusivity = 0.3; } );";

/* Gives one component of a field the values of a function, at the cells or the faces. */
static void fill(rsbflow_simulation *sim, rsbflow_array array, int component,
                 double (*function)(double x, double y)) {
  const rsbflow_array x = field(sim, "x"), y = field(sim, "y");
  const size_t nx = array.shape[1], ny = array.shape[0], width = array.count / (nx * ny);
  for (size_t j = 0; j < ny; j++) {
    for (size_t i = 0; i < nx; i++) {
      array.values[(j * nx + i) * width + (size_t)component] =
          function((x.values[i] + x.values[i + (nx < x.count)]) / 2,
                   (y.values[j] + y.values[j + (ny < y.count)]) / 2);
    }
  }
  free(x.values);
  free(y.values);
}

static double vortex_u(double x, double y) {
  return sin(x + 1) * cos(y + 2);
}

static double vortex_v(double x, double y) {
  return -cos(x + 1) * sin(y + 2);
}

static double vortex_stream(double x, double y) {
  return sin(x + 1) * sin(y + 2) - sin(1) * sin(2);
}

static double wave_in_x(double x, double y) {
  (void)y;
  return sin(x + 1);
}

static double wave_in_y(double x, double y) {
  return wave_in_x(y, x);
}

static void set(rsbflow_simulation *sim, const char *name, double (*first)(double, double),
                double (*second)(double, double)) {
  const rsbflow_array array = field(sim, name);
  fill(sim, array, 0, first);
  if (second) {
    fill(sim, array, 1, second);
  }
  OK(rsbflow_set_field(sim, name, array.values, array.count));
  free(array.values);
}

static void assert_near(rsbflow_simulation *sim, const char *name, double factor,
                        double (*function)(double, double), double tolerance) {
  const rsbflow_array found = field(sim, name), exact = field(sim, name);
  fill(sim, exact, 0, function);
  for (size_t k = 0; k < found.count; k++) {
    if (!(fabs(found.values[k] - factor * exact.values[k]) <= tolerance)) {
      fail_msg("%s[%zu] is %g, not %g", name, k, found.values[k], factor * exact.values[k]);
    }
  }
  free(found.values);
  free(exact.values);
}

static void a_velocity_that_is_set_decays_as_the_taylor_green_vortex(void **state) {
  (void)state;
  rsbflow_simulation *sim = create((rsbflow_options){.text = box});
  set(sim, "velocity", vortex_u, vortex_v);
  assert_near(sim, "u_face", 1, vortex_u, 0.006);
  assert_near(sim, "v_face", 1, vortex_v, 0.006);
  assert_near(sim, "stream_function", 1, vortex_stream, 0.04);
  OK(rsbflow_run(sim));
  assert_near(sim, "u_face", exp(-0.2), vortex_u, 0.006);
  const rsbflow_array energy = column(sim, "kinetic_energy");
  assert_true(fabs(energy.values[0] / (M_PI * M_PI) - 1) < 0.01);
  free(energy.values);
  OK(rsbflow_free(sim));
}

static void faces_and_scalars_can_be_set_in_the_middle_of_a_run(void **state) {
  (void)state;
  rsbflow_simulation *sim = create((rsbflow_options){.text = box});
  OK(rsbflow_advance(sim, 0.25));
  set(sim, "T", wave_in_y, NULL);
  set(sim, "u_face", wave_in_y, NULL);
  assert_near(sim, "T", 1, wave_in_y, 0);
  assert_near(sim, "u_face", 1, wave_in_y, 1e-12);
  OK(rsbflow_advance(sim, 0.5));
  assert_near(sim, "T", exp(-0.15), wave_in_y, 0.002);
  assert_near(sim, "u_face", exp(-0.05), wave_in_y, 0.002);
  set(sim, "u_face", wave_in_x, NULL); /* a gradient, which the projection takes away */
  assert_near(sim, "u_face", 0, wave_in_x, 1e-6);
  set(sim, "v_face", wave_in_x, NULL);
  assert_near(sim, "v_face", 1, wave_in_x, 1e-6);
  OK(rsbflow_free(sim));
}

static void a_state_saved_after_setting_a_field_goes_on_with_the_same_bits(void **state) {
  (void)state;
  rsbflow_simulation *sim = create((rsbflow_options){0}), *like = create((rsbflow_options){0});
  rsbflow_state *saved = NULL;
  OK(rsbflow_advance(sim, 0.2));
  set(sim, "T", wave_in_x, NULL);
  set(sim, "velocity", wave_in_y, vortex_v);
  OK(rsbflow_save(sim, &saved) || rsbflow_run(sim) || rsbflow_restore(like, saved) ||
     rsbflow_run(like));
  assert_same(sim, like);
  const rsbflow_array divergence = column(sim, "max_divergence");
  for (size_t k = 0; k < divergence.count; k++) {
    assert_true(divergence.values[k] < 1e-7);
  }
  free(divergence.values);
  OK(rsbflow_free(sim) || rsbflow_free(like));
  rsbflow_free_state(saved);
}

typedef struct {
  rsbflow_simulation *sim;
  int64_t stop_at;
  double done;
  char note[64];
} Watcher;

static bool watch(void *context, const rsbflow_progress *now) {
  Watcher *watcher = context;
  assert_true(is_in_hosts_locale());
  assert_true(now->time == rsbflow_time(watcher->sim));
  free(field(watcher->sim, "T").values);
  REFUSED(rsbflow_advance(watcher->sim, 1), "a callback may only read");
  REFUSED(rsbflow_free(watcher->sim), "a callback may only read");
  watcher->done = now->done;
  return now->step < watcher->stop_at;
}

static void keep_note(void *context, const char *text, bool routine) {
  Watcher *watcher = context;
  assert_true(is_in_hosts_locale() && routine);
  if (!*watcher->note) {
    snprintf(watcher->note, sizeof watcher->note, "%s", text);
  }
}

static void a_stopped_run_goes_on_with_the_same_bits(void **state) {
  (void)state;
  Watcher watcher = {.stop_at = 1};
  rsbflow_simulation *unbroken = create((rsbflow_options){0});
  watcher.sim =
      create((rsbflow_options){.on_progress = watch, .on_note = keep_note, .context = &watcher});
  assert_non_null(
      strstr(watcher.note, backend == RSBFLOW_CUDA ? "back end: cuda" : "back end: cpu"));
  assert_int_equal(rsbflow_run(watcher.sim), RSBFLOW_STOPPED);
  assert_int_equal(rsbflow_advance(watcher.sim, 1), RSBFLOW_STOPPED);
  assert_string_equal(rsbflow_error(), "");
  assert_true(rsbflow_time(watcher.sim) > 0 && rsbflow_time(watcher.sim) < 0.1);
  assert_in_summary(watcher.sim, "\"status\": \"stopped\"");
  watcher.stop_at = INT64_MAX;
  OK(rsbflow_run(watcher.sim) || rsbflow_run(unbroken));
  assert_true(watcher.done == 1);
  assert_same(watcher.sim, unbroken);
  OK(rsbflow_free(watcher.sim) || rsbflow_free(unbroken));
}

static void warnings_are_listed_once_and_any_bytes_in_them_give_json(void **state) {
  (void)state;
  char text[sizeof wake + 100];
  snprintf(
      text, sizeof text, "%s%s", wake,
      "porous = ({ shape = \"circle\"; center = (1.5, 0.5); radius = 0.2; permeability = 1; });");
  rsbflow_simulation *sim =
      create((rsbflow_options){.path = "caf\xE9/wake.cfg",
                               .text = text,
                               .overrides = LIST("parameters.nu=0", "time.steady=1e-9")});
  assert_string_equal(rsbflow_name(sim), "wake");
  int early = 0;
  while (rsbflow_warning(sim, early)) {
    early++;
  }
  assert_in_summary(sim, "caf\xEF\xBF\xBD/wake.cfg");
  OK(rsbflow_run(sim) || rsbflow_run(sim));
  int found = 0;
  for (int k = early; rsbflow_warning(sim, k); k++) {
    found +=
        strcmp(rsbflow_warning(sim, k), "the run ended before the flow was steady to 1e-09") == 0;
  }
  assert_int_equal(found, 1);
  OK(rsbflow_free(sim));
}

static void bad_options_are_refused(void **state) {
  (void)state;
  const struct {
    rsbflow_options options;
    const char *message;
  } cases[] = {{{0}, "needs a path or a text"},
               {{.path = "none.cfg"}, "cannot read none.cfg"},
               {{.text = "grid = ;"}, "case:1: syntax error"},
               {{.text = wake, .overrides = LIST("parameters.mu=1")}, "did you mean 'nu'?"},
               {{.text = wake, .overrides = LIST("time.end=-0.5")}, "not -0.5"},
               {{.text = wake, .backend = (rsbflow_backend)7}, "back end is unknown"},
               {{.text = wake, .device = -1}, "negative"},
               {{.text = wake, .backend = RSBFLOW_CUDA, .device = 99}, "no usable GPU"},
               {{.text = wake, .output = ""}, "needs a name"},
               {{.text = wake, .resume = true}, "needs an output folder"}};
  for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
    rsbflow_simulation *sim = (rsbflow_simulation *)cases;
    REFUSED(rsbflow_create(&cases[k].options, &sim), cases[k].message);
    assert_null(sim);
  }
  REFUSED(rsbflow_create(NULL, &(rsbflow_simulation *){0}), "NULL");
  REFUSED(rsbflow_create(&(rsbflow_options){.text = wake}, NULL), "NULL");
}

static void misuse_is_refused_and_changes_nothing(void **state) {
  (void)state;
  rsbflow_simulation *sim = create((rsbflow_options){0}), *plain = create((rsbflow_options){0});
  rsbflow_array array;
  REFUSED(rsbflow_run(NULL), "rsbflow_run: an argument is NULL");
  REFUSED(rsbflow_get_field(sim, NULL, &array), "NULL");
  REFUSED(rsbflow_get_history(sim, "time", NULL), "NULL");
  REFUSED(rsbflow_get_summary(sim, NULL), "NULL");
  REFUSED(rsbflow_save(sim, NULL), "NULL");
  REFUSED(rsbflow_restore(sim, NULL), "NULL");
  REFUSED(rsbflow_advance(sim, NAN), "cannot advance by nan");
  REFUSED(rsbflow_advance(sim, INFINITY), "cannot advance by inf");
  REFUSED(rsbflow_advance(sim, -0.5), "cannot advance by -0.5");
  REFUSED(rsbflow_get_field(sim, "presure", &array), "did you mean 'pressure'?");
  REFUSED(rsbflow_get_field(sim, "pressure_mean", &array), "only if it is in output.fields");
  REFUSED(rsbflow_get_history(sim, "c.cdd", &array), "did you mean 'c.cd'?");
  double values[800] = {[799] = NAN};
  REFUSED(rsbflow_set_field(sim, "T", NULL, 800), "NULL");
  REFUSED(rsbflow_set_field(sim, "T", values, 800), "'T' in row 19, column 39 is not finite");
  REFUSED(rsbflow_set_field(sim, "velocity", values, 800), "20 x 40 x 3 = 2400 values, not 800");
  REFUSED(rsbflow_set_field(sim, "pressure", values, 800), "'pressure' cannot be set");
  REFUSED(rsbflow_set_field(sim, "T_rms", values, 800), "'T_rms' cannot be set");
  REFUSED(rsbflow_set_field(sim, "dye", values, 800), "unknown field 'dye'");
  assert_true(!array.values && array.count == 0 && isnan(rsbflow_time(NULL)));
  assert_true(!rsbflow_warning(sim, -1) && !rsbflow_column_name(NULL, 0) && !rsbflow_name(NULL));
  OK(rsbflow_run(sim) || rsbflow_run(plain));
  assert_same(sim, plain);
  OK(rsbflow_free(sim) || rsbflow_free(plain) || rsbflow_free(NULL));
  rsbflow_free_state(NULL);
  sim = create((rsbflow_options){.discard_history = true, .output = "taken"});
  REFUSED(rsbflow_get_history(sim, "time", &array), "discard_history");
  SHELL("mkdir taken && touch taken/history.csv");
  REFUSED(rsbflow_run(sim), "taken/history.csv is in the way");
  SHELL("rm taken/history.csv");
  OK(rsbflow_run(sim) || rsbflow_free(sim));
}

static herr_t count_error(hid_t stack, void *count) {
  (void)stack;
  ++*(int *)count;
  return 0;
}

static void the_hosts_handlers_stay(void **state) {
  (void)state;
  static int errors;
  H5Eset_auto2(H5E_DEFAULT, count_error, &errors);
  rsbflow_simulation *sim = create((rsbflow_options){.output = "out"});
  OK(rsbflow_run(sim) || rsbflow_free(sim));
  REFUSED(rsbflow_create(&(rsbflow_options){.text = wake,
                                            .backend = backend,
                                            .overrides = LIST("initial.from=\"none.h5\"")},
                         &sim),
          "cannot read");
  assert_int_equal(errors, 0);
  assert_true(H5Fopen("none.h5", H5F_ACC_RDONLY, H5P_DEFAULT) < 0);
  assert_int_equal(errors, 1);
  assert_true(signal(SIGTERM, SIG_DFL) == SIG_DFL);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

int main(int count, char **words) {
  const struct CMUnitTest tests[] = {
      TEST(a_run_without_a_folder_has_the_commands_bits_and_writes_nothing),
      TEST(a_folder_gets_the_commands_files),
      TEST(spans_are_met_exactly_and_may_pass_the_end),
      TEST(spans_that_add_up_to_the_end_leave_no_sliver_of_a_step),
      TEST(a_thinned_history_ends_with_the_last_step),
      TEST(simulations_do_not_disturb_each_other),
      TEST(a_restored_state_goes_on_with_the_same_bits),
      TEST(an_unlike_state_is_refused_by_name),
      TEST(a_failed_simulation_can_be_read_and_restored),
      TEST(freeing_completes_a_folder_from_which_a_run_resumes),
      TEST(restoring_starts_the_folder_afresh),
      TEST(a_velocity_that_is_set_decays_as_the_taylor_green_vortex),
      TEST(faces_and_scalars_can_be_set_in_the_middle_of_a_run),
      TEST(a_state_saved_after_setting_a_field_goes_on_with_the_same_bits),
      TEST(a_stopped_run_goes_on_with_the_same_bits),
      TEST(warnings_are_listed_once_and_any_bytes_in_them_give_json),
      TEST(bad_options_are_refused),
      TEST(misuse_is_refused_and_changes_nothing),
      TEST(the_hosts_handlers_stay)};
  setlocale(LC_ALL, "");
  snprintf(host_number, sizeof host_number, "%.1f", 1.5);
  printf("one and a half is %s\n", host_number);
  begin_program(count, words);
  return end_program(cmocka_run_group_tests(tests, NULL, NULL));
}
