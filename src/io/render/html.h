/* The parts that the reports share. Text is escaped. */
#pragma once

#include <stdio.h>

/* Up to the page's heading, with its style. */
void begin_page(FILE *file, const char *title);

void write_element(FILE *file, const char *tag, const char *attributes, const char *text);

/* A table's cell, with a dash for what is not finite. */
void write_number(FILE *file, double value);

void write_row(FILE *file, const char *name, double value);
