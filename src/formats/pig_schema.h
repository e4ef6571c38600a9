/* The `.pig_schema` file, in which a folder of data keeps the names and types of its fields. */
#pragma once

#include "formats/format.h"

enum { LONG_CHARARRAY_CODE = 60 };

/* Pig's number for a type, as `.pig_schema` and BinStorage write it. */
int pig_type_code(Kind kind);
/* KIND_NULL if the number stands for no other type. */
Kind pig_type_of_code(int64_t code);

/* Whether Pig's schema of a map or a bag has a field for what it holds. */
bool type_describes_element(const Type *type);

/* Reads the first schema file in or beside what a LOAD names. `*stored` is NULL if there is none.
 */
MUST_USE bool pig_schema_find(const FormatSetup *setup, const Type **stored);
/* Sets the schema of a LOAD whose data has the type `stored`. AS, if there is one, must have as
 * many fields: it renames them, and those that it gives no type keep the stored one. */
MUST_USE bool pig_schema_apply(FormatSetup *setup, const Type *stored);

/* Writes `.pig_schema` and `.pig_header`, unless the rows have no schema. */
MUST_USE bool pig_schema_write(const Type *schema, char delimiter, Draft *draft, Error *error);

/* The schema of a LOAD whose values carry their own types: that of AS, which may be NULL, with each
 * bytearray in it free to hold any value. */
const Type *schema_of_tagged_values(Arena *arena, const Type *declared);
