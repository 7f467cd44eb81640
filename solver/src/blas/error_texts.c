/* The texts of librsb's error codes. */
#include "quadsparse/blas/rsb.h"
#include "quadsparse/blas_settings.h"

static const char *text_of(rsb_err_t code) {
  switch (code) {
  case RSB_ERR_NO_ERROR:
    return "no error";
  case RSB_ERR_GENERIC_ERROR:
    return *qs_blas_message() ? qs_blas_message() : "a call failed";
  case RSB_ERR_UNSUPPORTED_OPERATION:
  case RSB_ERR_UNSUPPORTED_FEATURE:
  case RSB_ERR_UNIMPLEMENTED_YET:
    return "the library does not offer this";
  case RSB_ERR_UNSUPPORTED_TYPE:
    return "the library does not offer this type of number";
  case RSB_ERR_UNSUPPORTED_FORMAT:
    return "the library does not offer this format";
  case RSB_ERR_INTERNAL_ERROR:
    return "a fault inside the library";
  case RSB_ERR_BADARGS:
    return "an argument is wrong";
  case RSB_ERR_ENOMEM:
    return "out of memory";
  case RSB_ERR_LIMITS:
    return "a size is beyond the library's limits";
  case RSB_ERR_CORRUPT_INPUT_DATA:
    return "the input is damaged";
  case RSB_ERR_INVALID_NUMERICAL_DATA:
    return "a value is not usable";
  case RSB_ERR_ELEMENT_NOT_FOUND:
    return "the entry is not in the matrix's pattern";
  default:
    return "an unknown error code";
  }
}

rsb_err_t rsb_strerror_r(rsb_err_t code, rsb_char_t *text, size_t size) {
  if (!text || size == 0) {
    return RSB_ERR_BADARGS;
  }
  snprintf(text, size, "%s", text_of(code));
  return RSB_ERR_NO_ERROR;
}
