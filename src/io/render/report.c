#include "io/render/report.h"

#include "io/embedded.h"
#include "io/escape.h"
#include "io/render/body_charts.h"
#include "io/render/html.h"
#include "io/render/match_report.h"
#include "io/render/plots.h"

#include <stdlib.h>

typedef struct {
  const Animations *animations;
  const Summary *summary;
  const Setting *settings;
  Charts groups[PLOT_GROUPS];
} Page;

static void write_outcome(FILE *file, const Summary *summary) {
  const Domain *domain = summary->model->domain;
  fprintf(file, "<p id='outcome'><b>%s</b> at t = %g after %lld steps in %.3g s, on ",
          summary->status, domain->now.time, (long long)domain->now.step, summary->loop_seconds);
  write_markup_text(file, domain->backend->name);
  fputs(", with rsbflow " RSBFLOW_VERSION "</p>\n", file);
  if (summary->failure) {
    write_element(file, "p", " class='failure'", summary->failure);
  }
  for (int k = 0; k < summary->warnings->count; k++) {
    write_element(file, "p", " class='warning'", summary->warnings->text[k]);
  }
}

/* A picture's name holds nothing that needs escaping. Without scripts, the last frame shows. */
static void write_animation(FILE *file, const Animation *animation) {
  const char *name = animation->choice->name;
  fprintf(file, "<figure data-name='%s' data-rate='%d' data-times='", name,
          frames_a_second(animation));
  for (size_t k = 0; k < animation->count; k++) {
    fprintf(file, "%s%.6g", k > 0 ? " " : "", animation->times[k]);
  }
  fprintf(file,
          "'>\n<img src='%s_%06zu.png' alt='%s'>\n<figcaption><button>Play</button>"
          "<input type='range' aria-label='frame of %s' max='%zu' value='%zu'><output></output>"
          "</figcaption>\n</figure>\n",
          name, animation->count - 1, name, name, animation->count - 1, animation->count - 1);
}

static void write_bodies(FILE *file, const Summary *summary) {
  const Case *spec = summary->model->spec;
  int shown = 0, count = 0;
  for (int b = 0; b < spec->body_count; b++) {
    count = figure_count(&spec->bodies[b]) > count ? figure_count(&spec->bodies[b]) : count;
  }
  for (int b = 0; b < spec->body_count; b++) {
    if (spec->bodies[b].reference_length == 0 && !spec->bodies[b].moves) {
      continue;
    }
    fputs(shown == 0 ? "<div class='wide'><table id='bodies'>\n<tr><th>body</th>\n" : "", file);
    for (int k = 0; shown == 0 && k < count; k++) {
      write_element(file, "th", "", body_figure_names[k]);
    }
    fputs(shown++ == 0 ? "</tr>\n<tr>" : "<tr>", file);
    write_element(file, "th", "", spec->bodies[b].name);
    double figures[BODY_FIGURES];
    body_figures(&summary->history->statistics, summary->model->flow, b, summary->steady, figures);
    for (int k = 0; k < count; k++) {
      write_number(file, figures[k]);
    }
    fputs("</tr>\n", file);
  }
  fputs(shown > 0 ? "</table></div>\n" : "", file);
}

static void write_run(FILE *file, const Summary *summary) {
  const Domain *domain = summary->model->domain;
  const Case *spec = domain->spec;
  fputs("<div class='tables'>\n", file);
  fprintf(file, "<table id='run'>\n<tr><th>cells</th><td>%d &times; %d</td></tr>\n",
          spec->grid[0].cells, spec->grid[1].cells);
  write_row(file, "mean_iterations", summary->history->iterations / (double)domain->now.step);
  write_row(file, "max_divergence", summary->history->max_divergence);
  write_row(file, "memory in MB", (double)domain->backend->most_bytes_held / 1e6);
  fputs("</table>\n<table id='parameters'>\n", file);
  for (int k = 0; k < spec->scope.parameter_count; k++) {
    write_row(file, spec->scope.parameters[k].name, spec->scope.parameters[k].value);
  }
  fputs("</table>\n</div>\n", file);
}

static void write_case(FILE *file, const Setting *settings) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  if (stream) {
    write_settings(stream, settings);
    fclose(stream);
    fputs("<h2>The case as it ran</h2>\n", file);
    write_element(file, "pre", " id='case'", text);
    free(text);
  }
}

static void write_group(FILE *file, const char *heading, const Charts *charts) {
  if (charts->count > 0) {
    write_element(file, "h2", "", heading);
    write_charts(file, charts);
  }
}

static void write_page(FILE *file, const void *subject) {
  const Page *page = subject;
  begin_page(file, page->summary->model->spec->name);
  write_outcome(file, page->summary);
  write_bodies(file, page->summary);
  write_match(file, page->summary);
  write_group(file, page->summary->model->flow ? "Forces and fluxes" : "Wells and sides",
              &page->groups[RESULT_PLOTS]);
  fputs(page->animations->count > 0 ? "<h2>Pictures</h2>\n" : "", file);
  for (int k = 0; k < page->animations->count; k++) {
    if (page->animations->items[k].count > 0) {
      write_animation(file, &page->animations->items[k]);
    }
  }
  write_group(file, "History", &page->groups[FLOW_PLOTS]);
  write_group(file, "Solver", &page->groups[SOLVER_PLOTS]);
  write_run(file, page->summary);
  write_case(file, page->settings);
  fprintf(file, "<script>\n%s</script>\n</html>\n", embedded_text("src/io/render/report.js"));
}

/* The page leaves out what is zero throughout. */
static void sort_plots(Page *page, const HistoryPlots *history) {
  for (PlotGroup group = RESULT_PLOTS; group < PLOT_GROUPS; group++) {
    Charts *shown = &page->groups[group];
    for (int k = history->starts[group]; k < history->starts[group + 1]; k++) {
      double range[2];
      find_extremes(&history->charts.items[k], true, -INFINITY, range);
      if (range[0] < 0 || range[1] > 0 || group == SOLVER_PLOTS) {
        shown->items[shown->count++] = history->charts.items[k];
      }
    }
  }
}

bool write_report(const Animations *animations, const Summary *summary, const Setting *settings,
                  Error *error) {
  Arena scratch = {0};
  Folder *folder = animations->folder;
  Page page = {.animations = animations, .summary = summary, .settings = settings};
  HistoryPlots history = {0};
  if (read_plots(&history, &scratch, folder, summary, error) &&
      folder_write(folder, "history.svg", write_charts, &history.charts, error)) {
    sort_plots(&page, &history);
    add_body_charts(&page.groups[RESULT_PLOTS], &scratch, folder, summary);
    folder_write(folder, "report.html", write_page, &page, error);
  }
  arena_free(&scratch);
  return no_error(error);
}
