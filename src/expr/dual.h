/* Dual numbers: a value with its derivative in one direction. This is forward differentiation;
 * see Griewank and Walther (2008), Evaluating derivatives, chapter 3. */
#pragma once

#include <math.h>

typedef struct {
  double value, slope;
} Dual;

static inline Dual dual_sum(Dual a, Dual b) {
  return (Dual){a.value + b.value, a.slope + b.slope};
}

static inline Dual dual_scaled(Dual a, double factor) {
  return (Dual){a.value * factor, a.slope * factor};
}

static inline Dual dual_difference(Dual a, Dual b) {
  return dual_sum(a, dual_scaled(b, -1));
}

static inline Dual dual_product(Dual a, Dual b) {
  return (Dual){a.value * b.value, a.slope * b.value + a.value * b.slope};
}

static inline Dual dual_quotient(Dual a, Dual b) {
  return (Dual){a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value};
}

/* A function's value and derivative at `a`. The latter may be infinite where `a` does not vary. */
static inline Dual chain_rule(Dual a, double value, double derivative) {
  return (Dual){value, a.slope != 0 ? a.slope * derivative : 0};
}

static inline Dual dual_log(Dual a) {
  return chain_rule(a, log(a.value), 1 / a.value);
}

static inline Dual dual_power(Dual a, Dual b) {
  const double power = pow(a.value, b.value);
  return dual_sum(chain_rule(a, power, b.value * pow(a.value, b.value - 1)),
                  chain_rule(b, 0, power != 0 ? power * log(a.value) : 0));
}
