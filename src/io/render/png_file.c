#include "io/render/png_file.h"

#include "base/text.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* By its letter case: not needed for display, private, and to be dropped by an editor. */
static const png_byte outlier_chunk[] = "ouTL";

static void on_png_error(png_structp png, UNUSED png_const_charp why) {
  png_longjmp(png, 1);
}

static void on_png_warning(UNUSED png_structp png, UNUSED png_const_charp why) {
}

static bool encode(png_structp png, png_infop info, FILE *file, const PngImage *image,
                   const Palette *palette) {
  if (setjmp(png_jmpbuf(png))) {
    return false;
  }
  const Canvas *canvas = &image->canvas;
  char range[2 * sizeof(Decimal)];
  Decimal time = decimal(image->time);
  snprintf(range, sizeof range, "%s %s", decimal(image->range[0]).text,
           decimal(image->range[1]).text);
  png_init_io(png, file);
  png_set_compression_level(png, 3);
  png_set_IHDR(png, info, (png_uint_32)canvas->width, (png_uint_32)canvas->height, 8,
               PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_set_PLTE(png, info, (png_const_colorp)palette->colours, COUNT_OF(palette->colours));
  png_set_text(
      png, info,
      (png_text[]){{.compression = PNG_TEXT_COMPRESSION_NONE, .key = "time", .text = time.text},
                   {.compression = PNG_TEXT_COMPRESSION_NONE, .key = "range", .text = range}},
      2);
  png_write_info(png, info);
  if (image->outlier_count > 0) {
    png_write_chunk(png, outlier_chunk, (png_const_bytep)image->outliers,
                    image->outlier_count * sizeof(float));
  }
  for (int y = 0; y < canvas->height; y++) {
    png_write_row(png, pixel_at(canvas, 0, y));
  }
  png_write_end(png, NULL);
  return true;
}

Bytes encode_png(Arena *arena, const PngImage *image, const Palette *palette) {
  const size_t pixels = (size_t)(image->canvas.width + 1) * (size_t)image->canvas.height;
  const size_t room = pixels + pixels / 4 + image->outlier_count * sizeof(float) + 4096;
  char *data = arena_array(arena, room, 1);
  FILE *file = fmemopen(data, room, "wb");
  png_structp png =
      png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_png_error, on_png_warning);
  png_infop info = png_create_info_struct(png);
  const long size = file && info && encode(png, info, file, image, palette) ? ftell(file) : 0;
  png_destroy_write_struct(&png, &info);
  if (!file || fclose(file) != 0 || size <= 0) {
    out_of_memory(room);
  }
  return (Bytes){data, (size_t)size};
}

/* True if the file has a range, and another than the image had. */
static bool take_other_range(png_structp png, png_infop info, PngImage *image) {
  png_textp texts = NULL;
  if (png_get_text(png, info, &texts, NULL) != 2 || strcmp(texts[1].key, "range") != 0) {
    return false;
  }
  char *rest = NULL;
  const double low = strtod(texts[1].text, &rest), high = strtod(rest, NULL);
  const bool other = low != image->range[0] || high != image->range[1];
  image->range[0] = low;
  image->range[1] = high;
  return other;
}

static bool has_palette(png_structp png, png_infop info, const Palette *palette) {
  png_colorp colours = NULL;
  int count = 0;
  return png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE &&
         png_get_PLTE(png, info, &colours, &count) && count == COUNT_OF(palette->colours) &&
         memcmp(colours, palette->colours, sizeof palette->colours) == 0;
}

static bool decode(png_structp png, png_infop info, FILE *file, PngImage *image,
                   const Palette *palette) {
  if (setjmp(png_jmpbuf(png))) {
    return false;
  }
  const Canvas *canvas = &image->canvas;
  png_init_io(png, file);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, outlier_chunk, 1);
  png_read_info(png, info);
  if (!has_palette(png, info, palette) || png_get_rowbytes(png, info) != (size_t)canvas->width ||
      png_get_image_height(png, info) != (png_uint_32)canvas->height ||
      !take_other_range(png, info, image)) {
    return false;
  }
  png_unknown_chunkp chunks = NULL;
  const size_t size = png_get_unknown_chunks(png, info, &chunks) > 0 ? chunks->size : 0;
  if (size > image->outlier_count * sizeof(float)) {
    return false;
  }
  image->outlier_count = size / sizeof(float);
  if (size > 0) {
    memcpy(image->outliers, chunks->data, size);
  }
  for (int y = 0; y < canvas->height; y++) {
    png_read_row(png, pixel_at(canvas, 0, y), NULL);
  }
  return true;
}

bool read_png_unless_in_range(Bytes bytes, PngImage *image, const Palette *palette) {
  FILE *file = fmemopen((char *)bytes.data, bytes.size, "rb");
  if (!file) {
    out_of_memory(BUFSIZ);
  }
  png_structp png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_png_error, on_png_warning);
  png_infop info = png_create_info_struct(png);
  const bool decoded = info && decode(png, info, file, image, palette);
  png_destroy_read_struct(&png, &info, NULL);
  fclose(file);
  return decoded;
}
