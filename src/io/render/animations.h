/* The PNG frames of each picture that a case asks for. */
#pragma once

#include "flow/flow.h"
#include "io/folder.h"

typedef struct {
  const PictureChoice *choice;
  size_t count, capacity;
  double *times;
  double range[2]; /* what the frames so far have needed */
} Animation;

typedef struct {
  Folder *folder;
  int count;
  Animation *items;
} Animations;

typedef enum { BY_TIME, WITH_SNAPSHOT, IN_ANY_CASE } Occasion;

Animations animations_create(const Case *spec, Folder *folder);

/* Removes the frames that came after the animations' last ones. */
void resume_animations(Animations *animations);

/* The first step that reaches this time gets a frame. */
double next_frame_time(const Animations *animations);

/* No state gets two frames of one animation. */
bool draw_frames(Animations *animations, Flow *flow, Occasion occasion, Error *error);

/* The present state as a PNG that belongs to no animation. */
bool write_still(FILE *file, const PictureChoice *choice, Flow *flow);

/* Draws again the frames that were made before their animation's scale last grew. */
bool unify_scales(Animations *animations, Error *error);
