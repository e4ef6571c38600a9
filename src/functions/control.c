/* The functions behind SAMPLE and ASSERT. */
#include "functions/function.h"

#include "data/number_parse.h"

#include <sys/random.h>

typedef struct {
    uint64_t seed;
} RandomOptions;

typedef struct {
    uint64_t piece_after, state; /* piece_after is the piece being read, plus one */
} RandomStream;

static bool bind_random(Binding *binding)
{
    RandomOptions *options = NEW(binding->arena, RandomOptions);
    binding->bound.data = options;
    if (!binding->option_count)
        return getentropy(&options->seed, sizeof options->seed) == 0 ||
               error_system(binding->error, "cannot get a random seed");
    return parse_exact_long(str_of(binding->options[0]), (int64_t *)&options->seed) ||
           error_set(binding->error, "the seed of RANDOM must be a whole number, not '%s'",
                     binding->options[0]);
}

/* SplitMix64 */
static uint64_t next_random(uint64_t *state)
{
    uint64_t x = *state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* Each piece of input has its own sequence, so a seed gives the same numbers on any threads. */
static bool random_doubles(Call *call, Vector *out)
{
    RandomStream *stream = context_local(call->context, call->bound, sizeof *stream);
    uint64_t piece = call->context->piece;
    if (stream->piece_after != piece + 1)
        *stream = (RandomStream){piece + 1, ((const RandomOptions *)call->bound->data)->seed ^
                                                next_random(&(uint64_t){piece})};
    for (size_t i = 0; i < call->row_count; i++)
        out->doubles[i] = (double)(int64_t)(next_random(&stream->state) >> 11) * 0x1p-53;
    return true;
}

static bool check_all(Call *call, Vector *out)
{
    const Vector *holds = call->args[0];
    for (size_t i = 0; i < call->row_count; i++) {
        if (holds->valid[i] && holds->booleans[i])
            continue;
        Str message = call->arg_count > 1 ? call->args[1]->texts[i] : STR_EMPTY;
        return error_set(call->context->error, "this assertion is %s for a row%s%.*s",
                         holds->valid[i] ? "false" : "null", message.size ? ": " : "",
                         STR_ARGS(message));
    }
    memset(out->booleans, 1, call->row_count);
    return true;
}

const Function control_functions[] = {
    {"RANDOM", "() -> double", random_doubles, FUNCTION_VOLATILE | FUNCTION_TAKES_OPTIONS,
     "A new number from 0 up to 1 for each row. DEFINE may give it a seed.", bind_random},
    {PIGGYBANK "math.RANDOM", "() -> double", random_doubles, FUNCTION_VOLATILE,
     "A new number from 0 up to 1 for each row.", bind_random},
    {"Assert", "(boolean, chararray?) -> boolean", check_all,
     FUNCTION_VOLATILE | FUNCTION_SEES_NULLS,
     "Fails the run with the message unless the condition is true."},
    {.summary = "Random numbers and assertions"},
};
