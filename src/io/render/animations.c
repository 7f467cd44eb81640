#include "io/render/animations.h"

#include "io/render/figure.h"
#include "io/render/silhouettes.h"
#include "io/render/ticks.h"

Animations animations_create(const Case *spec, Folder *folder) {
  const int count = spec->output.picture_count;
  const Animations animations = {folder, count,
                                 arena_array(&folder->arena, (size_t)count, sizeof(Animation))};
  for (int k = 0; k < count; k++) {
    animations.items[k] =
        (Animation){.choice = &spec->output.pictures[k], .range = {INFINITY, -INFINITY}};
  }
  return animations;
}

void resume_animations(Animations *animations) {
  for (int k = 0; k < animations->count; k++) {
    const Animation *animation = &animations->items[k];
    folder_cut_series(animations->folder, animation->choice->name, animation->count, "png");
  }
}

/* A step may miss a multiple of the interval by rounding. */
static double due_time(const Animation *animation) {
  const double every = animation->choice->every;
  if (every == 0 || animation->count == 0) {
    return INFINITY;
  }
  return (floor(animation->times[animation->count - 1] / every + 2e-6) + 1 - 1e-6) * every;
}

double next_frame_time(const Animations *animations) {
  double time = INFINITY;
  for (int k = 0; k < animations->count; k++) {
    time = qs_min(due_time(&animations->items[k]), time);
  }
  return time;
}

/* Its ends are round, so that it seldom grows and the bar reads well. */
static void choose_scale(const Animation *animation, double scale[2]) {
  const PictureChoice *choice = animation->choice;
  const bool fixed = choice->range[0] < choice->range[1];
  for (int end = 0; end < 2; end++) {
    scale[end] = fixed                             ? choice->range[end]
                 : isfinite(animation->range[end]) ? animation->range[end]
                                                   : 0;
  }
  if (!fixed && is_diverging(choice)) {
    scale[1] = qs_max(-scale[0], scale[1]);
    scale[0] = -scale[1];
  }
  if (!fixed && !widen_if_flat(scale)) {
    const double step = round_step((scale[1] - scale[0]) / 20);
    scale[0] = step * floor(scale[0] / step + 0.01) + 0.0;
    scale[1] = step * ceil(scale[1] / step - 0.01) + 0.0;
  }
}

static bool publish_figure(Folder *folder, const char *name, const Frame *frame,
                           const double scale[2], Error *error) {
  FILE *file = fopen(folder->draft, "wb");
  const bool written = file && write_figure(file, frame, scale);
  return file && fclose(file) == 0 && written ? folder_publish(folder, name, error)
                                              : cannot_write(folder, name, error);
}

/* The present state, and the scale that it and the frames before it need. */
static Frame next_frame(Arena *arena, Animation *animation, Flow *flow, double scale[2]) {
  const Frame frame = sample_frame(arena, animation->choice, flow);
  if (flow->spec->body_count > 0) {
    draw_bodies(&frame, flow);
  }
  if (animation->count == 1 && field_has(animation->choice->field, FIELD_SPIKES_AT_START)) {
    /* A sudden start's pressure would leave all other frames flat. */
    animation->range[0] = INFINITY;
    animation->range[1] = -INFINITY;
  }
  include_in_range(&frame, animation->range);
  choose_scale(animation, scale);
  return frame;
}

bool write_still(FILE *file, const PictureChoice *choice, Flow *flow) {
  Arena scratch = {0};
  double scale[2];
  const Frame frame =
      next_frame(&scratch, &(Animation){choice, .range = {INFINITY, -INFINITY}}, flow, scale);
  const bool written = write_figure(file, &frame, scale);
  arena_free(&scratch);
  return written;
}

static void draw_frame(Animation *animation, Folder *folder, Flow *flow, Error *error) {
  Arena scratch = {0};
  double scale[2];
  const Frame frame = next_frame(&scratch, animation, flow, scale);
  const char *name = numbered_name(&scratch, animation->choice->name, animation->count, "png");
  if (backend_is_well(flow, error) && publish_figure(folder, name, &frame, scale, error)) {
    animation->times = arena_grow(&folder->arena, animation->times, animation->count,
                                  &animation->capacity, sizeof(double));
    animation->times[animation->count++] = frame.time;
  }
  arena_free(&scratch);
}

bool draw_frames(Animations *animations, Flow *flow, Occasion occasion, Error *error) {
  const double now = flow->domain.now.time;
  for (Animation *animation = animations->items;
       animation < animations->items + animations->count && no_error(error); animation++) {
    const bool due = occasion == IN_ANY_CASE || now >= due_time(animation) ||
                     (occasion == WITH_SNAPSHOT && animation->choice->every == 0);
    if (animation->count == 0 || (due && now > animation->times[animation->count - 1])) {
      draw_frame(animation, animations->folder, flow, error);
    }
  }
  return no_error(error);
}

bool unify_scales(Animations *animations, Error *error) {
  for (const Animation *animation = animations->items;
       animation < animations->items + animations->count; animation++) {
    double scale[2];
    choose_scale(animation, scale);
    for (size_t k = 0; k < animation->count && no_error(error); k++) {
      Arena scratch = {0};
      const Frame frame = blank_frame(&scratch, animation->choice, animation->times[k]);
      const char *name = numbered_name(&scratch, animation->choice->name, k, "png");
      if (read_figure_unless_in_range(folder_path(animations->folder, name), &frame, scale)) {
        publish_figure(animations->folder, name, &frame, scale, error);
      }
      arena_free(&scratch);
    }
  }
  return no_error(error);
}
