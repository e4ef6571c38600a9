#include "cluster/encoding.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

void put_string(Buffer *out, const char *string)
{
    message_add_text(out, string ? (Str){string, strlen(string) + 1} : STR_EMPTY);
}

const char *get_string(Message *in)
{
    Str text = message_text(in);
    return text.size ? text.data : NULL;
}

void put_strings(Buffer *out, const char *const *strings, size_t count)
{
    message_add_number(out, count);
    for (size_t i = 0; i < count; i++)
        put_string(out, strings[i]);
}

Strings get_strings(Arena *arena, Message *in)
{
    Strings strings = {0};
    for (size_t n = message_number(in); n && !in->is_broken; n--)
        LIST_ADD(arena, strings, get_string(in));
    return strings;
}

void put_texts(Buffer *out, const Texts *texts)
{
    message_add_number(out, texts->count);
    for (size_t i = 0; i < texts->count; i++)
        message_add_text(out, texts->items[i]);
}

Texts get_texts(Arena *arena, Message *in)
{
    Texts texts = {0};
    for (size_t n = message_number(in); n && !in->is_broken; n--)
        LIST_ADD(arena, texts, message_text(in));
    return texts;
}

void put_files(Buffer *out, const InputFiles *files)
{
    message_add_number(out, files->count);
    for (size_t i = 0; i < files->count; i++) {
        const InputFile *file = &files->items[i];
        put_string(out, file->path);
        put_string(out, file->version);
        put_number(out, file->size);
        put_number(out, file->start);
        put_number(out, file->end);
        message_add_number(out, file->regular);
    }
}

InputFiles get_files(Arena *arena, Message *in)
{
    InputFiles files = {0};
    for (size_t n = message_number(in); n && !in->is_broken; n--) {
        InputFile file = {get_string(in)};
        file.version = get_string(in);
        file.size = get_number(in);
        file.start = get_number(in);
        file.end = get_number(in);
        file.regular = message_number(in);
        LIST_ADD(arena, files, file);
    }
    return files;
}

void put_properties(Buffer *out, const Settings *settings)
{
    message_add_number(out, settings->properties.count);
    for (size_t i = 0; i < settings->properties.count; i++) {
        put_string(out, settings->properties.items[i].key);
        put_string(out, settings->properties.items[i].value);
    }
}

void get_properties(Arena *arena, Message *in, Settings *settings)
{
    settings->properties.count = 0;
    for (size_t n = message_number(in); n && !in->is_broken; n--) {
        const char *key = get_string(in);
        settings_set(arena, settings, key, get_string(in));
    }
}

bool pipe_read(int pipe, void *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = read(pipe, (char *)to + done, size - done);
        if (!got || (got < 0 && errno != EINTR))
            return false;
        done += (size_t)MAX(got, 0);
    }
    return true;
}

bool pipe_read_texts(Arena *arena, int pipe, Texts *texts)
{
    uint32_t count, size;
    *texts = (Texts){0};
    if (!pipe_read(pipe, &count, sizeof count))
        return false;
    while (texts->count < count && pipe_read(pipe, &size, sizeof size)) {
        char *text = arena_allocate(arena, size);
        if (!pipe_read(pipe, text, size))
            return false;
        LIST_ADD(arena, *texts, (Str){text, size});
    }
    return texts->count == count;
}

const char *unique_name(Arena *arena)
{
    char *id = g_uuid_string_random();
    const char *name = str_to_c(arena, str_of(id));
    g_free(id);
    return name;
}
