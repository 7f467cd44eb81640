/* What a monitor makes of its values. */
#pragma once

typedef enum { REDUCE_MEAN, REDUCE_INTEGRAL, REDUCE_MIN, REDUCE_MAX } Reduction;
