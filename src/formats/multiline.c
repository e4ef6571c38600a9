#include "formats/multiline.h"

#include <pthread.h>

/* The start of a record, on its way to the piece in which it ends. */
typedef struct {
    Buffer text;
    Origin origin;
    bool starts_file;
    size_t searched_size; /* it is searched again at twice this size, which keeps the work linear */
} Unfinished;

struct Multiline {
    Lines *lines;
    Buffer *joined; /* by thread */
    size_t thread_count;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    _Atomic uint64_t turn; /* the piece whose thread may use the fields below */
    Unfinished unfinished;
    bool has_failed;
    atomic_bool guesses; /* not while the guesses are wrong; read out of turn */
};

static void close_multiline(void *object)
{
    Multiline *multiline = object;
    for (size_t i = 0; i < multiline->thread_count; i++)
        buffer_free(&multiline->joined[i]);
    buffer_free(&multiline->unfinished.text);
}

Multiline *multiline_open(Arena *arena, Lines *lines, const Settings *settings)
{
    Multiline *multiline = NEW(arena, Multiline);
    *multiline = (Multiline){lines,
                             NEW_ZEROS(arena, Buffer, settings->threads),
                             settings->threads,
                             PTHREAD_MUTEX_INITIALIZER,
                             PTHREAD_COND_INITIALIZER,
                             .guesses = true};
    arena_defer(arena, close_multiline, multiline);
    return multiline;
}

static void await_turn(Multiline *multiline, uint64_t number)
{
    enum { BRIEF_TRIES = 20000 }; /* The turn tends to come sooner than a sleeper would wake. */
    for (size_t i = 0; i < BRIEF_TRIES; i++)
        if (multiline->turn == number)
            return;
    pthread_mutex_lock(&multiline->lock);
    while (multiline->turn != number)
        pthread_cond_wait(&multiline->advanced, &multiline->lock);
    pthread_mutex_unlock(&multiline->lock);
}

static void end_turn(Multiline *multiline)
{
    pthread_mutex_lock(&multiline->lock);
    multiline->turn++;
    pthread_cond_broadcast(&multiline->advanced);
    pthread_mutex_unlock(&multiline->lock);
}

static void keep_text(Unfinished *unfinished, const LinePiece *piece, size_t start)
{
    Str text = {piece->text + start, piece->size - start};
    text.size -= piece->has_added_end && str_ends_with(text, "\r\n");
    buffer_add_str(&unfinished->text, text);
}

/* Makes the piece start with the unfinished record, or empty if it only adds to that. */
static void join(Multiline *multiline, Context *context, LinePiece *piece)
{
    Unfinished *unfinished = &multiline->unfinished;
    size_t size = unfinished->text.size + piece->size;
    if (!piece->ends_file && size < 2 * unfinished->searched_size && size <= MULTILINE_MOST_BYTES) {
        keep_text(unfinished, piece, 0);
        piece->size = 0;
        return;
    }
    Buffer *joined = &multiline->joined[context->thread],
           spare = {joined->data, 0, joined->capacity};
    *joined = unfinished->text;
    unfinished->text = spare;
    buffer_add(joined, piece->text, piece->size);
    if (joined->data[joined->size - 1] != '\n') {
        buffer_add_byte(joined, '\n');
        piece->has_added_end = true;
    }
    piece->text = joined->data;
    piece->size = joined->size;
    piece->starts_file = unfinished->starts_file;
    context->origin = unfinished->origin;
    context->origin.text = buffer_str(joined);
}

static void leave_rest(Unfinished *unfinished, const LinePiece *piece, size_t whole, Origin origin)
{
    keep_text(unfinished, piece, whole);
    unfinished->searched_size = unfinished->text.size;
    unfinished->starts_file = piece->starts_file && !whole;
    unfinished->origin = origin;
    unfinished->origin.lines_before += str_count((Str){piece->text, whole}, '\n');
}

bool multiline_read(Multiline *multiline, Context *context, FindRecords *find, void *state,
                    LinePiece *piece, Str *unended)
{
    bool ok = lines_read(multiline->lines, context, piece), has_guessed = ok && multiline->guesses;
    size_t whole = has_guessed ? find(state, piece) : 0;
    await_turn(multiline, piece->number);
    bool starts_record = !multiline->unfinished.text.size;
    multiline->guesses = starts_record;
    multiline->has_failed |= !ok;
    if (multiline->has_failed)
        piece->size = 0;
    else if (!starts_record)
        join(multiline, context, piece);
    if (!has_guessed || !starts_record || multiline->has_failed)
        whole = find(state, piece);
    *unended = STR_EMPTY;
    if (whole < piece->size && (piece->ends_file || piece->size - whole > MULTILINE_MOST_BYTES)) {
        *unended = (Str){piece->text + whole, piece->size - whole};
        multiline->has_failed = true;
    } else if (whole < piece->size) {
        leave_rest(&multiline->unfinished, piece, whole, context->origin);
    }
    end_turn(multiline);
    piece->size = whole;
    return ok;
}
