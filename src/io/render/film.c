#include "io/render/film.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static const char *find_ffmpeg(Arena *arena) {
  const char *search = getenv("PATH");
  char *folders = arena_printf(arena, "%s", search ? search : "/usr/bin");
  while (folders) {
    const char *folder = strsep(&folders, ":"), *path = arena_printf(arena, "%s/ffmpeg", folder);
    if (*folder && access(path, X_OK) == 0) {
      return path;
    }
  }
  return NULL;
}

const char *film_warning(const Case *spec) {
  bool missing = false;
  Arena scratch = {0};
  for (int k = 0; k < spec->output.picture_count; k++) {
    missing = missing || (spec->output.pictures[k].film && !find_ffmpeg(&scratch));
  }
  arena_free(&scratch);
  return missing ? "ffmpeg is not on the PATH, so there will be frames but no film; once it is "
                   "installed, --resume makes the film"
                 : NULL;
}

/* False if it fails, with the first line of its complaint. */
static bool run_command(const char *const *words, char *complaint, int room) {
  int ends[2]; /* a pipe that no other thread's child inherits */
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    snprintf(complaint, (size_t)room, "%s", strerror(errno));
    return false;
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int failure = posix_spawn(&child, words[0], &actions, NULL, (char *const *)words, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  int length = snprintf(complaint, (size_t)room, "%s", failure ? strerror(failure) : "");
  char letter = 0;
  for (ssize_t count = 1; count > 0 || (count < 0 && errno == EINTR);) {
    count = read(ends[0], &letter, 1);
    if (count > 0 && length + 1 < room) {
      complaint[length++] = letter;
    }
  }
  close(ends[0]);
  complaint[length] = '\0';
  complaint[strcspn(complaint, "\n")] = '\0';
  int status = length > 0; /* which stands if the host reaps its children itself */
  while (!failure && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

/* In ffmpeg's pattern of names, a % of the folder's is doubled. */
static const char *frame_pattern(Arena *arena, const char *stem) {
  char *escaped = arena_array(arena, 2 * strlen(stem) + 1, 1), *end = escaped;
  for (; *stem; stem++) {
    *end++ = *stem;
    *end = '%';
    end += *stem == '%';
  }
  *end = '\0';
  return arena_printf(arena, "file:%s_%%06d.png", escaped);
}

static void write_film(Folder *folder, const Animation *animation, Error *error) {
  const char *name = animation->choice->film, *format = strrchr(name, '.') + 1;
  Arena scratch = {0};
  const char *ffmpeg = find_ffmpeg(&scratch);
  const char *rate = arena_printf(&scratch, "%d", frames_a_second(animation));
  const char *frames = frame_pattern(&scratch, folder_path(folder, animation->choice->name));
  const char *draft = arena_printf(&scratch, "file:%s", folder->draft);
  const char *filters =
      strcmp(format, "gif") == 0
          ? "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"
          : "format=rgb24,pad=ceil(iw/2)*2:ih:color=white,format=yuv420p";
  const char *const words[] = {ffmpeg, "-nostdin", "-loglevel", "error", "-y",    "-framerate",
                               rate,   "-i",       frames,      "-vf",   filters, "-bitexact",
                               "-f",   format,     draft,       NULL};
  char complaint[400];
  if (ffmpeg && run_command(words, complaint, sizeof complaint)) {
    folder_commit(folder, name, error);
  } else if (ffmpeg) {
    set_error(error, EXIT_RUN_FAILED, "ffmpeg could not make %s: %s", folder_path(folder, name),
              *complaint ? complaint : "it gave no reason");
  }
  arena_free(&scratch);
}

bool write_films(const Animations *animations, Error *error) {
  for (int k = 0; k < animations->count && no_error(error); k++) {
    if (animations->items[k].choice->film && animations->items[k].count > 0) {
      write_film(animations->folder, &animations->items[k], error);
    }
  }
  return no_error(error);
}
