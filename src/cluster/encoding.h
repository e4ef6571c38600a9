/* The parts of what the driver and its tasks tell each other. Both are the same build of Trotter.
 */
#pragma once

#include "external/message.h"
#include "io/listing.h"

typedef LIST(Str) Texts;

static inline void put_number(Buffer *out, uint64_t number)
{
    buffer_add(out, &number, sizeof number);
}
static inline uint64_t get_number(Message *in)
{
    Str bytes = message_take(in, sizeof(uint64_t));
    return bytes.size ? load64(bytes.data) : 0;
}

/* It may be NULL. What is read is a view of the message. */
void put_string(Buffer *out, const char *string);
const char *get_string(Message *in);
void put_strings(Buffer *out, const char *const *strings, size_t count);
Strings get_strings(Arena *arena, Message *in);
/* The one form that launchers know too. */
void put_texts(Buffer *out, const Texts *texts);
Texts get_texts(Arena *arena, Message *in);
void put_files(Buffer *out, const InputFiles *files);
InputFiles get_files(Arena *arena, Message *in);
void put_properties(Buffer *out, const Settings *settings);
/* In place of those that it has. */
void get_properties(Arena *arena, Message *in, Settings *settings);

/* From a pipe. These fail without an error at its end. */
MUST_USE bool pipe_read(int pipe, void *to, size_t size);
MUST_USE bool pipe_read_texts(Arena *arena, int pipe, Texts *texts);

/* A file name that no other process will choose. */
const char *unique_name(Arena *arena);
