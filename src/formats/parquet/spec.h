/* The numbers of the Parquet specification: its enumerations, and the ids of its structs' fields.
 *
 * A file is row groups and then a footer that says where they are. A group holds a chunk for each
 * column, which is a leaf of the schema, and a chunk is pages. Beside its values a page has two
 * levels for each entry: how many of the optional or repeated fields on the column's path are
 * there (definition), and in which of its lists the entry goes on (repetition; 0 starts a row). */
#pragma once

#define PARQUET_MAGIC "PAR1"

enum {
    PARQUET_MAGIC_BYTES = 4,
    PARQUET_MOST_DEPTH = 250, /* so a level fits in a byte */
    PARQUET_MOST_PAGE_BYTES = 1 << 30,
    PARQUET_MOST_ENTRIES = 1 << 27, /* of a column, in a batch or in a page of lists */
};

typedef enum {
    PHYSICAL_BOOLEAN,
    PHYSICAL_INT32,
    PHYSICAL_INT64,
    PHYSICAL_INT96,
    PHYSICAL_FLOAT,
    PHYSICAL_DOUBLE,
    PHYSICAL_BYTES,
    PHYSICAL_FIXED,
} Physical;

typedef enum { REPETITION_REQUIRED, REPETITION_OPTIONAL, REPETITION_REPEATED } Repetition;

typedef enum {
    LOGICAL_NONE,
    LOGICAL_STRING,
    LOGICAL_MAP,
    LOGICAL_LIST,
    LOGICAL_ENUM,
    LOGICAL_DECIMAL,
    LOGICAL_DATE,
    LOGICAL_TIME,
    LOGICAL_TIMESTAMP,
    LOGICAL_INTEGER = 10,
    LOGICAL_NULL,
    LOGICAL_JSON,
    LOGICAL_BSON,
    LOGICAL_UUID,
    LOGICAL_FLOAT16,
} Logical;

/* The older way to say the same. */
typedef enum {
    CONVERTED_NONE = -1,
    CONVERTED_UTF8,
    CONVERTED_MAP,
    CONVERTED_MAP_KEY_VALUE,
    CONVERTED_LIST,
    CONVERTED_ENUM,
    CONVERTED_DECIMAL,
    CONVERTED_DATE,
    CONVERTED_TIMESTAMP_MILLIS = 9,
    CONVERTED_TIMESTAMP_MICROS,
    CONVERTED_UINT_32 = 13,
    CONVERTED_UINT_64,
    CONVERTED_JSON = 19,
} Converted;

typedef enum { UNIT_MILLIS = 1, UNIT_MICROS, UNIT_NANOS } TimeUnit;

typedef enum {
    ENCODING_PLAIN,
    ENCODING_PLAIN_DICTIONARY = 2,
    ENCODING_RLE,
    ENCODING_BIT_PACKED,
    ENCODING_DELTA,
    ENCODING_DELTA_LENGTHS,
    ENCODING_DELTA_PREFIXES,
    ENCODING_RLE_DICTIONARY,
    ENCODING_SPLIT_BYTES,
} Encoding;

typedef enum {
    PACKING_NONE,
    PACKING_SNAPPY,
    PACKING_GZIP,
    PACKING_LZO,
    PACKING_BROTLI,
    PACKING_LZ4_HADOOP,
    PACKING_ZSTD,
    PACKING_LZ4_RAW,
} Packing;

typedef enum { PAGE_DATA, PAGE_INDEX, PAGE_DICTIONARY, PAGE_DATA_V2 } PageType;

/* ---- Field ids ---- */

enum {
    FOOTER_VERSION = 1,
    FOOTER_SCHEMA,
    FOOTER_ROWS,
    FOOTER_GROUPS,
    FOOTER_WRITER = 6,
    FOOTER_ORDERS
};
enum {
    ELEMENT_PHYSICAL = 1,
    ELEMENT_LENGTH,
    ELEMENT_REPETITION,
    ELEMENT_NAME,
    ELEMENT_CHILDREN,
    ELEMENT_CONVERTED,
    ELEMENT_SCALE,
    ELEMENT_PRECISION,
    ELEMENT_LOGICAL = 10,
};
enum { DECIMAL_SCALE = 1, DECIMAL_PRECISION };
enum { TIMESTAMP_IS_UTC = 1, TIMESTAMP_UNIT };
enum { INTEGER_BITS = 1, INTEGER_IS_SIGNED };
enum { ORDER_OF_TYPE = 1 };
enum { GROUP_CHUNKS = 1, GROUP_PLAIN_BYTES, GROUP_ROWS, GROUP_START = 5, GROUP_PACKED_BYTES };
enum { CHUNK_PATH = 1, CHUNK_OFFSET, CHUNK_COLUMN, CHUNK_ENCRYPTION = 8 };
enum {
    COLUMN_PHYSICAL = 1,
    COLUMN_ENCODINGS,
    COLUMN_PATH,
    COLUMN_PACKING,
    COLUMN_ENTRIES,
    COLUMN_PLAIN_BYTES,
    COLUMN_PACKED_BYTES,
    COLUMN_DATA_START = 9,
    COLUMN_DICTIONARY_START = 11,
    COLUMN_STATISTICS,
};
enum { STATISTICS_NULLS = 3, STATISTICS_MOST = 5, STATISTICS_LEAST };
enum {
    HEADER_TYPE = 1,
    HEADER_PLAIN_BYTES,
    HEADER_PACKED_BYTES,
    HEADER_CHECKSUM,
    HEADER_DATA,
    HEADER_DICTIONARY = 7,
    HEADER_DATA_V2,
};
/* A dictionary page has the first two. */
enum { DATA_ENTRIES = 1, DATA_ENCODING, DATA_DEFINITION_ENCODING, DATA_REPETITION_ENCODING };
enum { V2_ENCODING = 4, V2_DEFINITION_BYTES, V2_REPETITION_BYTES, V2_IS_PACKED };
