/* Small numbers as runs, each either one value repeated or several packed bit to bit. Levels,
 * booleans and the numbers of dictionary entries are written so. */
#pragma once

#include "formats/varint.h"

enum { RUNS_MOST_WIDTH = 32 };

/* Start with the first two members. */
typedef struct {
    Cursor cursor;
    unsigned width;     /* in bits */
    size_t left;        /* in the current run */
    const char *packed; /* its bits, or NULL if it repeats `value` */
    size_t done;        /* of the packed ones */
    uint32_t value;
} Runs;

/* One packed run without a head. */
static inline Runs runs_of_bits(Str bits)
{
    return (Runs){cursor_over(STR_EMPTY), 1, 8 * bits.size, bits.data};
}

/* Both return the largest number, and leave a problem in the cursor if the runs end too soon. */
uint32_t runs_read(Runs *runs, uint32_t *to, size_t count);
uint32_t runs_read_bytes(Runs *runs, uint8_t *to, size_t count);
void runs_skip(Runs *runs, size_t count);

void runs_write(const uint32_t *numbers, size_t count, unsigned width, Buffer *out);
void runs_write_bytes(const uint8_t *numbers, size_t count, unsigned width, Buffer *out);
/* As runs_of_bits() reads them. */
void bits_write(const uint8_t *flags, size_t count, Buffer *out);
