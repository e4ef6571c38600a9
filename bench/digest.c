/* Summarises tab-separated rows, whatever their order: digest ORDER [FILE...]
 *
 * Text and integers must match exactly: a row's are hashed, and the hash picks one of BUCKETS.
 * Reals (numbers with a point or an exponent) may differ by rounding, so they turn a unit vector
 * by an angle that follows their logarithm, starting from an angle given by the hash. A bucket adds
 * up hashes and vectors. Prints one line a bucket: rows, hash sum, reals, x sum, y sum.
 *
 * ORDER is empty or lists the keys the rows must be sorted by, such as "3:text 6:number:desc".
 * Columns count from 0 and null sorts lowest. Rows out of order give exit status 1. */
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 4096, MAX_FIELDS = 64, MAX_KEYS = 8 };

typedef struct {
    uint64_t rows, hash, reals;
    double x, y;
} Bucket;

typedef struct {
    unsigned column;
    bool numeric, descending;
} Key;

typedef struct {
    char *line;
    size_t capacity, count;
    const char *fields[MAX_FIELDS];
} Row;

static Bucket buckets[BUCKETS];
static Key keys[MAX_KEYS];
static size_t key_count;

static _Noreturn void fail(const char *subject, const char *problem)
{
    fprintf(stderr, "%s: %s\n", subject, problem);
    exit(1);
}

static uint64_t mix(uint64_t x)
{
    x = (x ^ x >> 32) * 0x9e3779b97f4a7c15;
    return (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    size_t size = strlen(text);
    uint64_t word, tail = 0;
    for (hash = mix(hash + size + 1); size >= 8; text += 8, size -= 8) {
        memcpy(&word, text, 8);
        hash = mix(hash ^ word);
    }
    memcpy(&tail, text, size);
    return mix(hash ^ tail);
}

static bool parse_real(const char *text, double *value)
{
    const char *digits = text + (*text == '-'), *after = digits;
    while (*after >= '0' && *after <= '9')
        after++;
    if (after == digits || (*after != '.' && *after != 'e' && *after != 'E'))
        return false;
    char *end;
    *value = strtod(text, &end);
    return !*end && isfinite(*value);
}

static bool read_row(Row *row, FILE *file)
{
    ssize_t size = getline(&row->line, &row->capacity, file);
    if (size <= 0)
        return false;
    if (row->line[size - 1] == '\n')
        row->line[size - 1] = 0;
    row->count = 0;
    for (char *field = row->line; field;) {
        row->fields[row->count++] = field;
        field = row->count < MAX_FIELDS ? strchr(field, '\t') : NULL;
        if (field)
            *field++ = 0;
    }
    return true;
}

static void add(const Row *row)
{
    uint64_t hash = 0, reals = 0;
    double angle = 0, value;
    for (size_t i = 0; i < row->count; i++) {
        if (parse_real(row->fields[i], &value)) {
            angle += asinh(value) * sqrt(1.0 + (double)reals++);
            hash = mix(~hash);
        } else {
            hash = hash_text(hash, row->fields[i]);
        }
    }
    Bucket *bucket = &buckets[(hash >> 32) % BUCKETS];
    bucket->rows++;
    bucket->hash += hash;
    if (reals) {
        angle += (double)(hash >> 48) / 1024;
        bucket->reals += reals;
        bucket->x += cos(angle);
        bucket->y += sin(angle);
    }
}

static bool in_order(const Row *first, const Row *second)
{
    for (const Key *key = keys; key < keys + key_count; key++) {
        if (key->column >= first->count || key->column >= second->count)
            return false;
        const char *a = first->fields[key->column], *b = second->fields[key->column];
        int order = strcmp(a, b);
        if (order && key->numeric && *a && *b) {
            double x = atof(a), y = atof(b);
            order = (x > y) - (x < y);
        }
        if (order)
            return (order > 0) == key->descending;
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        fail("usage", "digest ORDER [FILE...]");
    for (char *key = strtok(argv[1], " "); key; key = strtok(NULL, " ")) {
        if (key_count == MAX_KEYS)
            fail(key, "too many keys");
        keys[key_count++] =
            (Key){(unsigned)atoi(key), strstr(key, ":number"), strstr(key, ":desc")};
    }
    static Row rows[2];
    uint64_t n = 0;
    for (int i = 2; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file)
            fail(argv[i], "cannot open");
        for (; read_row(&rows[n % 2], file); n++) {
            add(&rows[n % 2]);
            if (n && !in_order(&rows[1 - n % 2], &rows[n % 2]))
                fail(argv[i], "rows out of order");
        }
        if (ferror(file))
            fail(argv[i], "cannot read");
        fclose(file);
    }
    for (const Bucket *b = buckets; b < buckets + BUCKETS; b++)
        printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %.17g %.17g\n", b->rows, b->hash, b->reals,
               b->x, b->y);
    return 0;
}
