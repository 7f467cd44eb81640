/* A function of one variable, from two columns of a file. */
#pragma once

#include "case/case.h"

/* A column by its header, or else by its number from 1, or else the default one. */
typedef struct {
  const char *header;
  int number;
} ColumnChoice;

/* The scope's rows, with room for more. */
TableRow *room_for(Arena *arena, const Scope *scope, int more);

/* Appends a control, for which there must be room, and its rows. The tables come before. */
void add_control(Arena *arena, Scope *scope, Parameter control);

/* Appends a file's x and y columns to the scope's tables, for which there must be room. */
bool add_table(Arena *arena, Scope *scope, const char *name, const InputFile *input,
               const ColumnChoice choices[2], Error *error);
