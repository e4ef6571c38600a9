#include "functions/prepared.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SLOTS = 2048, MOST_REMEMBERED = SLOTS / 2 };

typedef struct {
    size_t count;
    struct {
        Str text;
        const void *result;
    } slots[SLOTS];
} Memory;

bool prepared_bind(Binding *binding, const Prepared *wanted, size_t count)
{
    Prepared *all = arena_copy(binding->arena, wanted, count * sizeof *wanted);
    binding->bound.data = all;
    for (Prepared *prepared = all; prepared < all + count; prepared++) {
        const Value *value =
            prepared->arg < binding->arg_count ? binding->args[prepared->arg].constant : NULL;
        if (value && kind_is_text(value->kind) &&
            !(prepared->constant = prepared->prepare(binding->arena, value->text, binding->settings,
                                                     binding->error)))
            return false;
    }
    return true;
}

const void *prepared_look_up(Call *call, const Prepared *prepared, size_t row)
{
    Context *context = call->context;
    Memory *memory = context_local(context, prepared, sizeof *memory);
    Str text = call->args[prepared->arg]->texts[row];
    size_t slot = XXH3_64bits(text.data, text.size) % SLOTS;
    for (; memory->slots[slot].result; slot = (slot + 1) % SLOTS)
        if (str_equal(memory->slots[slot].text, text))
            return memory->slots[slot].result;
    if (memory->count == MOST_REMEMBERED)
        return prepared->prepare(context->arena, text, context->settings, context->error);
    memory->count++;
    memory->slots[slot].text = str_copy(context->lasting, text);
    return memory->slots[slot].result =
               prepared->prepare(context->lasting, text, context->settings, context->error);
}
