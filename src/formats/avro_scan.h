/* The parts of AvroStorage's Loader. The setup's `data` is an AvroLoad. */
#pragma once

#include "formats/avro_schema.h"
#include "formats/format.h"

typedef struct {
    const AvroType *reader;
    const Type *type; /* of the reader's schema */
    bool has_logical_types, fills_gaps;
} AvroLoad;

void *avro_open(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                size_t *piece_count);
bool avro_claim(void *state, Context *context, bool *claimed);
bool avro_next(void *state, Context *context, size_t *row_count);
Vector *avro_column(void *state, Context *context, size_t field, const uint32_t *rows,
                    size_t count);
