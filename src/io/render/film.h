/* A picture's frames as a video, which ffmpeg makes where it is installed. */
#pragma once

#include "io/render/animations.h"

/* What to tell the user if the case asks for a film and there is no ffmpeg; otherwise NULL. */
const char *film_warning(const Case *spec);

/* Without ffmpeg, there is none and that is no error. */
bool write_films(const Animations *animations, Error *error);
