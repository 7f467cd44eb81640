/* librsb must be started, which the Fortran programs here do not do. */
#include <rsb.h>

__attribute__((constructor)) static void start(void) {
  if (rsb_lib_init(RSB_NULL_INIT_OPTIONS) != RSB_ERR_NO_ERROR) {
    abort();
  }
}
