#include "formats/parquet/footer.h"

#include "formats/parquet/packing.h"

enum {
    TAIL_BYTES = sizeof(uint32_t) + PARQUET_MAGIC_BYTES, /* the footer's size, and the magic */
    USUAL_FOOTER_BYTES = 64 << 10,
    MOST_FOOTER_BYTES = 256 << 20,
};

static const char is_encrypted[] = "it is encrypted, which Trotter does not read";

bool parquet_fail(const ParquetFile *file, const ParquetLeaf *leaf, uint64_t offset,
                  const char *problem, Error *error)
{
    return error_set(error, "'%s' cannot be read as Parquet at byte %llu%s%.400s: %s",
                     path_shown(file->input->path), (unsigned long long)offset,
                     leaf ? ", in the column " : "", leaf ? leaf->path : "", problem);
}

bool parquet_read_at(const ParquetFile *file, FileReader *reader, char *to, size_t size,
                     uint64_t offset, Error *error)
{
    size_t got = size;
    return reader_read_at(reader, to, &got, offset, error) &&
           (got == size ||
            parquet_fail(file, NULL, offset + got, "it became shorter while it was read", error));
}

static bool read_end(ParquetFile *file, FileReader *reader, size_t size, Str *end, Error *error)
{
    char *to = arena_allocate(&file->arena, size);
    *end = (Str){to, size};
    return parquet_read_at(file, reader, to, size, file->input->size - size, error);
}

static bool fail_without_magic(const ParquetFile *file, FileReader *reader, Str end, Error *error)
{
    char start[PARQUET_MAGIC_BYTES] = "";
    if (end.size >= sizeof start && !parquet_read_at(file, reader, start, sizeof start, 0, error))
        return false;
    if (str_ends_with(end, "PARE"))
        return parquet_fail(file, NULL, 0, is_encrypted, error);
    if (str_is((Str){start, sizeof start}, PARQUET_MAGIC))
        return parquet_fail(file, NULL, file->input->size,
                            "it ends without a footer, so it is cut short", error);
    return parquet_fail(file, NULL, 0,
                        end.size ? "it does not start as a Parquet file does" : "the file is empty",
                        error);
}

static bool read_footer(ParquetFile *file, FileReader *reader, Error *error)
{
    uint64_t file_size = file->input->size;
    Str end;
    if (!read_end(file, reader, MIN(file_size, USUAL_FOOTER_BYTES), &end, error))
        return false;
    if (file_size < PARQUET_MAGIC_BYTES + TAIL_BYTES || !str_ends_with(end, PARQUET_MAGIC))
        return fail_without_magic(file, reader, end, error);
    size_t size = load32(str_end(end) - TAIL_BYTES);
    bool is_inside = size <= file_size - TAIL_BYTES - PARQUET_MAGIC_BYTES;
    if (!is_inside || size > MOST_FOOTER_BYTES)
        return parquet_fail(file, NULL, file_size - TAIL_BYTES,
                            is_inside ? "its footer is larger than the limit of 256 MB"
                                      : "its footer claims to be larger than the file",
                            error);
    if (size + TAIL_BYTES > end.size && !read_end(file, reader, size + TAIL_BYTES, &end, error))
        return false;
    file->data_end = file_size - TAIL_BYTES - size;
    Str footer = {str_end(end) - TAIL_BYTES - size, size};
    Cursor cursor = cursor_over(footer);
    file->footer = thrift_read(&cursor);
    if (cursor.problem)
        return parquet_fail(file, NULL, file->data_end + (size_t)(cursor.at - footer.data),
                            "the footer is corrupt", error);
    const char *problem = parquet_schema_read(
        &file->arena, thrift_structs(&file->footer, FOOTER_SCHEMA), &file->schema);
    return !problem || parquet_fail(file, NULL, file->data_end, problem, error);
}

ParquetFile *parquet_read_footer(const InputFile *input, Error *error)
{
    if (!input->regular) {
        error_set(error, "Parquet is read from its end, so it cannot come from the pipe '%s'",
                  path_shown(input->path));
        error_hint(error, "Save it to a file first.");
        return NULL;
    }
    FileReader *reader = reader_open(input, READ_SPOTS, error);
    if (!reader)
        return NULL;
    ParquetFile *file = memory_allocate(NULL, sizeof *file);
    *file = (ParquetFile){.input = input};
    bool ok = read_footer(file, reader, error);
    reader_close(reader);
    if (ok)
        return file;
    parquet_free(file);
    return NULL;
}

void parquet_free(ParquetFile *file)
{
    if (!file)
        return;
    arena_free(&file->arena);
    memory_free(NULL, file, sizeof *file);
}

bool parquet_list_groups(ParquetFile *file, Error *error)
{
    ThriftStructs groups = thrift_structs(&file->footer, FOOTER_GROUPS);
    int64_t left = thrift_number(&file->footer, FOOTER_ROWS);
    for (size_t i = 0; i < groups.count && left >= 0; i++) {
        ThriftStruct group = thrift_read(&groups.cursor);
        ThriftStructs chunks = thrift_structs(&group, GROUP_CHUNKS);
        int64_t row_count = thrift_number(&group, GROUP_ROWS);
        left = row_count < 0 ? -1 : left - row_count;
        if (!row_count)
            continue;
        if (chunks.count != file->schema.leaf_count)
            return parquet_fail(file, NULL, file->data_end,
                                "a row group does not have the columns of the schema", error);
        LIST_ADD(
            &file->arena, file->groups,
            (ParquetGroup){str_between(chunks.cursor.at, chunks.cursor.end), (uint64_t)row_count});
    }
    return !left || parquet_fail(file, NULL, file->data_end,
                                 "its row groups do not add up to its count of rows", error);
}

bool parquet_read_chunk(const ParquetFile *file, const ParquetGroup *group, Cursor *chunks,
                        const ParquetLeaf *leaf, ParquetChunk *chunk, Error *error)
{
    ThriftStruct outer = thrift_read(chunks), column = thrift_struct(&outer, CHUNK_COLUMN);
    int64_t data = thrift_number(&column, COLUMN_DATA_START);
    int64_t dictionary = thrift_number(&column, COLUMN_DICTIONARY_START);
    int64_t entries = thrift_number(&column, COLUMN_ENTRIES), rows = (int64_t)group->row_count;
    int64_t packing = thrift_number(&column, COLUMN_PACKING);
    uint64_t start = (uint64_t)(dictionary > 0 && dictionary < data ? dictionary : data);
    const char *problem = thrift_has(&outer, CHUNK_ENCRYPTION)    ? is_encrypted
                          : thrift_bytes(&outer, CHUNK_PATH).size ? "its pages are in another file"
                          : thrift_number(&column, COLUMN_PHYSICAL) != leaf->physical
                              ? "its type is not that of the schema"
                          : start >= file->data_end ? "its pages lie outside the file"
                          : (leaf->most_repetition ? entries < rows : entries != rows)
                              ? "its count of values does not fit that of the rows"
                              : NULL;
    Error cause;
    if (problem || !packing_open(packing, false, &cause))
        return parquet_fail(file, leaf, file->data_end, problem ? problem : cause.message, error);
    uint64_t size = (uint64_t)thrift_number(&column, COLUMN_PACKED_BYTES);
    *chunk = (ParquetChunk){start,
                            start + MIN(size, file->data_end - start),
                            (uint64_t)entries,
                            (uint64_t)thrift_number(&column, COLUMN_PLAIN_BYTES),
                            (Packing)packing,
                            STR_EMPTY,
                            STR_EMPTY};
    if (thrift_has(&file->footer, FOOTER_ORDERS)) { /* or else the bounds mean nothing */
        ThriftStruct statistics = thrift_struct(&column, COLUMN_STATISTICS);
        chunk->least = thrift_bytes(&statistics, STATISTICS_LEAST);
        chunk->most = thrift_bytes(&statistics, STATISTICS_MOST);
    }
    return true;
}
