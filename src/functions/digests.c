/* Hashes of text, and identifiers for rows. */
#include "functions/text.h"

#include "base/library.h"
#include "data/number_print.h"

#include <glib.h>
#include <nettle/nettle-meta.h>

typedef struct {
    const char *function, *option; /* The first option of a function is its default. */
    const char *algorithm;         /* as Nettle names it */
    bool in_base64;
} Digest;

#define MD5 "datafu.pig.hash.MD5"
#define SHA "datafu.pig.hash.SHA"

static const Digest digests[] = {
    {MD5, "hex", "md5"}, {MD5, "base64", "md5", true}, {SHA, "256", "sha256"},
    {SHA, "1", "sha1"},  {SHA, "384", "sha384"},       {SHA, "512", "sha512"},
};

static bool bind_digest(Binding *binding)
{
    const Function *function = binding->bound.function;
    for (const Digest *row = digests; row < digests + LENGTH(digests) && binding->option_count < 2;
         row++) {
        binding->bound.data = row;
        if (strcmp(row->function, function->name) == 0 &&
            (!binding->option_count || strcmp(row->option, binding->options[0]) == 0))
            return true;
    }
    error_set(binding->error, "%s does not take these options", function->name);
    return error_hint(binding->error, "%s", function->summary);
}

/* Nettle uses the processor's SHA instructions, which GLib's digests do not. */
static bool digest(Call *call, Vector *out)
{
    static struct {
        LIBRARY_POINTER(nettle_lookup_hash)
    } nettle;
    static const char *const symbols[] = {"nettle_lookup_hash"};
    static Library library = {"libnettle.so.8", "MD5 and SHA", symbols, LENGTH(symbols), &nettle};
    const Digest *kind = call->bound->data;
    if (!library_open(&library, call->context->error))
        return false;
    const struct nettle_hash *hash = nettle.nettle_lookup_hash(kind->algorithm);
    void *state = arena_allocate(call->context->arena, hash->context_size);
    size_t size = hash->digest_size;
    for (size_t i = 0; i < call->row_count; i++) {
        Str text = call->args[0]->texts[i];
        uint8_t bytes[64];
        hash->init(state);
        hash->update(state, text.size, (const uint8_t *)text.data);
        hash->digest(state, size, bytes);
        char *start = arena_allocate(call->context->arena, 2 * size), *to = start;
        if (kind->in_base64) {
            int held = 0, saved = 0;
            to += g_base64_encode_step(bytes, size, false, to, &held, &saved);
            to += g_base64_encode_close(false, to, &held, &saved);
        } else {
            for (size_t at = 0; at < size; at++) {
                *to++ = "0123456789abcdef"[bytes[at] / 16];
                *to++ = "0123456789abcdef"[bytes[at] % 16];
            }
        }
        out->texts[i] = str_between(start, to);
    }
    return true;
}

/* Piggybank starts from its own number, not FNV's, and takes bytes as signed. */
static bool hash_fnv(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str text = call->args[0]->texts[i];
        uint32_t hash = 33554467;
        for (size_t at = 0; at < text.size; at++)
            hash = hash * 16777619 ^ (uint32_t)(int8_t)text.data[at];
        int64_t magnitude = (int32_t)hash < 0 ? -hash : hash;
        int32_t modulus = call->arg_count > 1 ? call->args[1]->ints[i] : 0;
        out->longs[i] = modulus > 0 ? magnitude % modulus : magnitude;
    }
    return true;
}

/* A piece of the input stands for Pig's task, so the result does not depend on timing. */
static bool unique_id(Call *call, Vector *out)
{
    struct {
        uint64_t piece, next;
    } *counter = context_local(call->context, call->bound, sizeof *counter);
    if (counter->piece != call->context->piece)
        counter->next = 0;
    counter->piece = call->context->piece;
    char *to = arena_allocate(call->context->arena, (call->row_count + 1) * NUMBER_TEXT_BYTES);
    for (size_t i = 0; i < call->row_count; i++) {
        const char *start = to;
        to = print_unsigned(to, counter->piece);
        *to++ = '-';
        to = print_unsigned(to, counter->next++);
        out->texts[i] = str_between(start, to);
    }
    return true;
}

static bool bind_unique_id(Binding *binding)
{
    binding->bound.result_name = "uniqueid";
    return true;
}

const Function digest_functions[] = {
    {"UniqueID", "() -> chararray", unique_id, FUNCTION_VOLATILE | FUNCTION_NEVER_FAILS,
     "A text that differs for every row, such as `0-17`.", bind_unique_id},
    {MD5, "(chararray) -> chararray", digest, FUNCTION_NEVER_FAILS | FUNCTION_TAKES_OPTIONS,
     "The MD5 digest, with the option `'hex'`, the default, or `'base64'`.", bind_digest},
    {SHA, "(chararray) -> chararray", digest, FUNCTION_NEVER_FAILS | FUNCTION_TAKES_OPTIONS,
     "The SHA digest in hexadecimal, with the option `'1'`, `'256'`, the default, `'384'` or "
     "`'512'`.",
     bind_digest},
    {PIGGYBANK "string.HashFNV", "(chararray, int?) -> long", hash_fnv, FUNCTION_NEVER_FAILS,
     "A 32-bit FNV hash, or its remainder by a positive second argument."},
    {PIGGYBANK "string.HashFNV1", "(chararray) -> long", hash_fnv, FUNCTION_NEVER_FAILS,
     "As HashFNV."},
    {PIGGYBANK "string.HashFNV2", "(chararray, int) -> long", hash_fnv, FUNCTION_NEVER_FAILS,
     "As HashFNV."},
    {.summary = "Digests"},
};
