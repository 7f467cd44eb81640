/* Writes any text so that it stays text. Bytes that are not UTF-8 become U+FFFD. */
#pragma once

#include <stdio.h>

/* For the content or a quoted attribute of HTML or XML. */
void write_markup_text(FILE *file, const char *text);

/* As a CSV file's cell, which a spreadsheet does not take for a formula. */
void write_csv_text(FILE *file, const char *text);

/* As one part of a link's path. */
void write_url_segment(FILE *file, const char *name);

/* As one word of a shell's command. */
void write_shell_word(FILE *file, const char *word);
