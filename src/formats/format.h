/* Load and store formats, as scripts name them after USING. */
#pragma once

#include "data/context.h"
#include "data/demand.h"
#include "io/draft.h"
#include "io/listing.h"

/* What a format is told while the script is planned, and what it answers. */
typedef struct {
    Arena *arena; /* lives as long as the plan */
    Error *error;
    const Settings *settings;
    const char *const *options; /* the strings in USING f(...) */
    size_t option_count;
    Strings patterns;   /* of a LOAD */
    const char *target; /* of a STORE, resolved */
    /* For a STORE, the type of the rows. For a LOAD, the one from AS or NULL; the loader must leave
     * the type of the rows here. */
    const Type *schema;
    bool overwrite;            /* a storer sets this to replace an existing output */
    bool has_no_path;          /* or this, if its location is something else, such as a table */
    const char *extension;     /* of the part files, such as ".avro"; a storer may set it */
    const struct Codec *codec; /* a storer may set this to compress its files */
    /* Set by the optimizer where the rows are only written as the same lines again. The loader may
     * then give many lines as a row of one field, without the last line's end. */
    bool passes_lines;
    const Demand *demand; /* what a scan will use of its rows; NULL if that is not known */
    /* The scan's filter. The loader may leave out rows that it is sure would not pass. */
    const struct Expr *const *conditions;
    size_t condition_count;
    size_t block_bytes;    /* a storer that packs sets how many encoded bytes make a block */
    void *data;            /* for the format's own use; shared by all threads */
    const char *location;  /* as the script has it, */
    const char *directory; /* and what that is relative to */
} FormatSetup;

/* Of a STORE or DUMP: otherwise it writes to standard output. */
static inline bool format_writes_files(const FormatSetup *setup)
{
    return setup->target && strcmp(setup->target, STANDARD_OUTPUT) != 0;
}

/* A loader cuts its files into pieces, which threads read at the same time, each a batch at a time.
 * It builds a column only when asked, and only for the rows that filters have kept so far.
 *
 * Order, on each thread: claim, then next and columns until the piece is empty, then claim again.
 */
typedef struct {
    bool (*prepare)(FormatSetup *setup);
    /* Returns the state of one scan, and about how many pieces there are. It lives in `arena`, and
     * what else it holds is released with arena_defer(). */
    void *(*open)(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                  size_t *piece_count);
    /* Takes the next piece, if there is one. Threads call it one at a time, so it should be quick.
     */
    bool (*claim)(void *scan, Context *context, bool *claimed);
    /* Moves to the piece's next batch, which is empty at its end. */
    bool (*next)(void *scan, Context *context, size_t *row_count);
    /* One field of the given rows of the batch; NULL `rows` means all. The vector may be of any
     * type that casts to the schema's, such as bytes. NULL on failure. */
    Vector *(*column)(void *scan, Context *context, size_t field, const uint32_t *rows,
                      size_t count);
    /* Whole rows as open tuples. Only a loader that gives no schema needs it. */
    Vector *(*open_rows)(void *scan, Context *context, const uint32_t *rows, size_t count);
    /* A sample may claim pieces of plain files and leave them unread, at no cost; and a cluster may
     * give it ranges of them. */
    bool can_skip;
    bool finds_input; /* by itself; other loaders may be opened several times, each with some of the
                         files */
} Loader;

/* For a storer that has an output of its own to put the bytes in. One thread calls it at a time.
 *
 * Order: start, write (with parts that never go back), commit (unless the run fails), end. */
typedef struct {
    /* Returns its state; NULL on failure. */
    void *(*start)(const FormatSetup *setup, bool is_reduced, Error *error);
    bool (*write)(void *state, size_t part, Str bytes, Error *error);
    bool (*commit)(void *state, Context *context, size_t part_count);
    void (*end)(void *state);
} OwnOutput;

/* Threads encode batches at the same time, and the engine writes the bytes in order. */
typedef struct {
    bool (*prepare)(FormatSetup *setup);
    bool (*encode)(const FormatSetup *setup, Context *context, const Vector *rows, Buffer *out);
    /* Optional: adds other files to the output. */
    bool (*finish)(const FormatSetup *setup, Draft *draft, Error *error);
    /* Optional: what every part file starts with, even one without rows. Called once. */
    void (*header)(const FormatSetup *setup, Buffer *out);
    bool names_files; /* it encodes with routes_add(), and there are no parts */
    bool is_text;     /* so the output.compression properties apply */
    /* Optional, for files of large blocks with an index at the end. Any thread turns what was
     * encoded for some batches in a row into a block, and adds its entry to `index`. */
    void (*pack)(const FormatSetup *setup, Str encoded, Buffer *out, Buffer *index);
    /* With `pack`: what a part file ends with, given the entries of its blocks. */
    void (*footer)(const FormatSetup *setup, Str index, Buffer *out);
    const OwnOutput *own_output;
} Storer;

typedef struct {
    const char *name;
    const Loader *loader; /* either may be NULL */
    const Storer *storer;
} Format;

extern const Format pig_storage, text_loader, pig_dump;
extern const Format json_loader, json_storage, elephant_bird_json;
extern const Format bin_storage, avro_storage, piggybank_avro_storage, sequence_file_loader;
extern const Format parquet_loader, parquet_storer;
extern const Format csv, csv_excel_storage, csv_loader, multi_storage, xml_loader;
extern const Format regex_loader, common_log_loader, combined_log_loader;
extern const Format fixed_width_loader, fixed_width_storer;
/* Loads one row of nulls, from no file. */
extern const Format one_row;

/* The name may have a package in front. NULL if there is no such format. */
const Format *format_find(const char *name, Error *error);
