#include "exec/copies.h"

#include "base/client.h"
#include "formats/lines.h"
#include "io/file.h"
#include "io/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { QUEUED_PIECES = 4 /* are enough to keep a command, or the reader of its output, busy */ };

/* A command that reads faster than this, once it has started, is only held up by its pipes. */
enum { START_MICROS = 5000, FAST_BYTES_PER_MICRO = 500 };

typedef struct Lane Lane;
typedef struct Copy Copy;

struct Copy {
    Copy *next;
    size_t number;
    ChunkQueue input, output;
    Lane *lane;          /* while it runs */
    int64_t slow_micros; /* when it will have fallen behind a fast command */
    bool input_ended;
    bool is_deaf; /* it reads no more, so its input is dropped */
    bool ended;   /* well, and all its output is queued */
};

struct Lane {
    Copies *copies;
    pthread_t thread;
    int bell;         /* an eventfd, rung when there may be something to do */
    Process *process; /* for copies_free() to kill; under the lock */
    /* The lane's own: */
    Copy *copy;
    Chunk *sending, *filling;
    size_t full_size; /* of `filling` */
    uint64_t line_count;
    Error error;
};

struct Copies {
    Arena arena;
    const Launcher *launcher;
    Spool *spool;
    Gauge *gauge; /* of the STREAM, for what the lanes spool */
    StreamShape shape;
    size_t piece_bytes, most_lanes;
    Lane *lanes;
    pthread_mutex_t lock; /* for all below, and for each Copy */
    pthread_cond_t changed;
    size_t lane_count;
    Copy *head;    /* the first whose output has not all been taken */
    Copy *waiting; /* the first that has no lane yet */
    Copy *last;
    size_t unended_count;
    bool input_ended;
    atomic_bool stopping;
    const Error *failure;
};

static void lock(Copies *copies) { pthread_mutex_lock(&copies->lock); }
static void unlock(Copies *copies) { pthread_mutex_unlock(&copies->lock); }

static void ring(const Lane *lane)
{
    if (lane)
        eventfd_write(lane->bell, 1);
}

static void await_bell(const Lane *lane) { eventfd_read(lane->bell, &(eventfd_t){0}); }

static bool is_full(const Copies *copies, const ChunkQueue *queue)
{
    return queue->bytes >= QUEUED_PIECES * copies->piece_bytes;
}

/* With the lock held: whether its output is taken as it comes. */
static bool is_being_read(const Copies *copies, const Copy *copy)
{
    return copy == copies->head && (copies->input_ended || !copies->shape.holds_output);
}

/* ---- On a lane. Each of these also fails when the copies are being stopped. ---- */

/* Sets `*input` to the next chunk's bytes, which are none if the lane has to wait for them. */
static bool next_input(Lane *lane, Str *input, bool *ended)
{
    Copies *copies = lane->copies;
    chunk_recycle(copies->spool, lane->sending);
    lock(copies);
    lane->sending = chunks_take(&lane->copy->input);
    if (lane->sending)
        lane->copy->slow_micros += (int64_t)(lane->sending->size / FAST_BYTES_PER_MICRO);
    *ended = !lane->sending && lane->copy->input_ended;
    unlock(copies);
    *input = STR_EMPTY;
    if (!lane->sending)
        return true;
    pthread_cond_signal(&copies->changed);
    bool ok = chunk_unseal(copies->spool, lane->sending, &lane->error);
    *input = buffer_str(&lane->sending->bytes);
    return ok;
}

/* How many bytes of output the lane should read now. */
static size_t output_room(Lane *lane)
{
    Copies *copies = lane->copies;
    lock(copies);
    bool waits = is_being_read(copies, lane->copy) && is_full(copies, &lane->copy->output);
    unlock(copies);
    return waits ? 0 : lane->full_size - lane->filling->bytes.size;
}

/* Queues the first `size` bytes that the lane has read. */
static bool queue_output(Lane *lane, size_t size)
{
    Copies *copies = lane->copies;
    Chunk *chunk = lane->filling;
    lane->filling = chunk_new(copies->spool);
    buffer_add_str(&lane->filling->bytes, str_from(buffer_str(&chunk->bytes), size));
    lane->full_size = MAX(copies->piece_bytes, 2 * lane->filling->bytes.size);
    chunk->bytes.size = size;
    chunk->lines_before = lane->line_count;
    lane->line_count += str_count(buffer_str(&chunk->bytes), '\n');
    lock(copies);
    bool is_due = is_being_read(copies, lane->copy);
    unlock(copies);
    if (!chunk_seal(copies->spool, chunk, is_due, &lane->error)) {
        chunk_recycle(copies->spool, chunk);
        return false;
    }
    lock(copies);
    chunks_add(&lane->copy->output, chunk);
    unlock(copies);
    pthread_cond_signal(&copies->changed);
    return true;
}

/* Output is cut only when a chunk is full, so the cuts are the same in every run. */
static bool cut_output(Lane *lane)
{
    Str text = buffer_str(&lane->filling->bytes);
    if (text.size < lane->full_size)
        return true;
    size_t whole = lines_whole_size(text);
    if (whole)
        return queue_output(lane, whole);
    lane->full_size = MIN(2 * text.size, (size_t)LINE_MOST_BYTES + 2);
    return text.size < lane->full_size ||
           error_set(&lane->error, "the command %s wrote a line longer than the limit of 1 GB",
                     launcher_name(lane->copies->launcher));
}

static bool write_input_file(Lane *lane, const char *path)
{
    /* A link there leads to a shipped file, which is the user's. */
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (file < 0)
        return error_system(&lane->error, "cannot create '%s'", path);
    bool ok = true;
    for (bool ended = false; ok && !ended;) {
        Str input;
        ok = !lane->copies->stopping && next_input(lane, &input, &ended) &&
             file_write(file, path, input, &lane->error);
        if (ok && !input.size && !ended)
            await_bell(lane);
    }
    return (close(file) == 0 || error_system(&lane->error, "cannot write to %s", path)) && ok;
}

static bool read_output_file(Lane *lane, const char *path)
{
    int file = file_open(path, &lane->error);
    if (file < 0)
        return error_prefix(&lane->error, "the command %s left no '%s'",
                            launcher_name(lane->copies->launcher), path_base_name(path));
    Stream *stream = stream_of_descriptor(file, path);
    bool ok = true;
    for (size_t room = 0, got = 0; ok && got == room;) {
        Buffer *bytes = &lane->filling->bytes;
        if (!(got = room = output_room(lane)))
            await_bell(lane);
        ok = !lane->copies->stopping &&
             stream_fill(stream, buffer_reserve(bytes, room), &got, &lane->error);
        bytes->size += got;
        ok = ok && cut_output(lane);
    }
    stream_close(stream);
    return ok;
}

static void drop_input(Lane *lane)
{
    Copies *copies = lane->copies;
    lock(copies);
    lane->copy->is_deaf = true;
    chunks_recycle(copies->spool, &lane->copy->input);
    unlock(copies);
    pthread_cond_signal(&copies->changed);
}

static bool serve_process(Lane *lane, Process *process, bool keeps_output)
{
    Str input = STR_EMPTY;
    for (bool ended = false; !ended || process_has_output(process);) {
        if (lane->copies->stopping || (!ended && !input.size && !next_input(lane, &input, &ended)))
            return false;
        if (ended || !process_takes_input(process)) {
            process_close_input(process);
            drop_input(lane);
            input = STR_EMPTY;
            ended = true;
        }
        if (!ended || process_has_output(process))
            process_step(process, &input, &lane->filling->bytes, output_room(lane), lane->bell);
        if (!keeps_output)
            lane->filling->bytes.size = 0;
        if (!cut_output(lane))
            return false;
    }
    return process_finish(process, &lane->filling->bytes, &lane->error);
}

static bool set_process(Lane *lane, Process *process)
{
    lock(lane->copies);
    lane->process = process;
    unlock(lane->copies);
    return !lane->copies->stopping;
}

/* The last chunk waits for the command's status, so a short output is never used if that is bad. */
static bool run_copy(Lane *lane)
{
    Copies *copies = lane->copies;
    Launch launch = {copies->launcher, lane->copy->number};
    lane->filling = chunk_new(copies->spool);
    lane->full_size = copies->piece_bytes;
    lane->line_count = 0;
    bool ok = launch_prepare(&launch, &lane->error) &&
              (!launch.input_path || write_input_file(lane, launch.input_path)) &&
              launch_start(&launch, &lane->error) && set_process(lane, launch.process) &&
              serve_process(lane, launch.process, !launch.output_path) &&
              launch_keep_files(&launch, &lane->error) &&
              (!launch.output_path || read_output_file(lane, launch.output_path)) &&
              (!lane->filling->bytes.size || queue_output(lane, lane->filling->bytes.size));
    set_process(lane, NULL);
    launch_free(&launch);
    chunk_recycle(copies->spool, lane->filling);
    chunk_recycle(copies->spool, lane->sending);
    lane->sending = NULL;
    return ok;
}

static void *run_lane(void *state)
{
    Lane *lane = state;
    Copies *copies = lane->copies;
    thread_gauge = copies->gauge;
    lock(copies);
    while (!copies->stopping && !copies->failure) {
        Copy *copy = lane->copy = copies->waiting;
        if (!copy) {
            unlock(copies);
            await_bell(lane);
            lock(copies);
            continue;
        }
        copies->waiting = copy->next;
        copy->lane = lane;
        copy->slow_micros = g_get_monotonic_time() + START_MICROS;
        unlock(copies);
        bool ok = run_copy(lane);
        lock(copies);
        copy->lane = NULL;
        copy->ended = ok;
        copies->unended_count--;
        if (!ok && !copies->failure)
            copies->failure = &lane->error;
        pthread_cond_signal(&copies->changed);
    }
    unlock(copies);
    return NULL;
}

/* ---- On the engine's threads ---- */

Copies *copies_new(const Launcher *launcher, Spool *spool, StreamShape shape)
{
    const Settings *settings = spool->run->settings;
    Copies *copies = memory_allocate(NULL, sizeof *copies);
    *copies = (Copies){.launcher = launcher,
                       .spool = spool,
                       .gauge = thread_gauge,
                       .shape = shape,
                       .piece_bytes = settings->piece_bytes,
                       .most_lanes = MIN(settings->threads, shape.copy_count),
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};
    copies->lanes = NEW_ZEROS(&copies->arena, Lane, copies->most_lanes);
    return copies;
}

/* With the lock held. */
static bool add_lane(Copies *copies, Error *error)
{
    Lane *lane = &copies->lanes[copies->lane_count];
    lane->copies = copies;
    lane->bell = eventfd(0, EFD_CLOEXEC);
    int failure = lane->bell < 0 ? errno : thread_start(&lane->thread, run_lane, lane);
    copies->lane_count += !failure;
    if (failure && lane->bell >= 0)
        close(lane->bell);
    errno = failure;
    return !failure ||
           error_system(error, "cannot start the command %s", launcher_name(copies->launcher));
}

/* With the lock held. */
static bool add_copy(Copies *copies, size_t number, Error *error)
{
    Copy *copy = NEW(&copies->arena, Copy);
    copy->number = number;
    if (copies->last) {
        copies->last->next = copy;
        copies->last->input_ended = true;
    }
    copies->last = copy;
    copies->head = copies->head ? copies->head : copy;
    copies->waiting = copies->waiting ? copies->waiting : copy;
    copies->unended_count++;
    for (size_t i = 0; i < copies->lane_count; i++)
        ring(&copies->lanes[i]);
    return copies->lane_count >= MIN(copies->unended_count, copies->most_lanes) ||
           add_lane(copies, error);
}

static bool queue_input(Copies *copies, Str bytes, Error *error)
{
    Copy *copy = copies->last;
    lock(copies);
    bool is_deaf = copy->is_deaf, is_due = copy->lane && !is_full(copies, &copy->input);
    unlock(copies);
    if (is_deaf)
        return true;
    Chunk *chunk = chunk_new(copies->spool);
    buffer_add_str(&chunk->bytes, bytes);
    bool ok = chunk_seal(copies->spool, chunk, is_due, error);
    lock(copies);
    const Lane *idle = copy->input.first ? NULL : copy->lane;
    if (ok && !copy->is_deaf)
        chunks_add(&copy->input, chunk);
    else
        chunk_recycle(copies->spool, chunk);
    unlock(copies);
    ring(idle);
    return ok;
}

bool copies_feed(Copies *copies, size_t number, Str bytes, Error *error)
{
    lock(copies);
    bool ok = (copies->last && number <= copies->last->number) || add_copy(copies, number, error);
    unlock(copies);
    for (size_t size; ok && bytes.size; bytes = str_from(bytes, size)) {
        size = MIN(bytes.size, 2 * copies->piece_bytes);
        ok = queue_input(copies, (Str){bytes.data, size}, error);
    }
    return ok;
}

void copies_end_input(Copies *copies)
{
    lock(copies);
    copies->input_ended = true;
    if (copies->last) {
        copies->last->input_ended = true;
        ring(copies->last->lane);
    }
    unlock(copies);
}

/* With the lock held: the newest copy could run dry, or an idle lane could start on the one after
 * it. Reading that far ahead costs more than it gains if the command is fast. */
static bool wants_input(const Copies *copies)
{
    const Copy *last = copies->last;
    if (copies->unended_count > copies->most_lanes)
        return false;
    if (!last || !is_full(copies, &last->input))
        return true;
    return copies->unended_count < copies->most_lanes &&
           last->number + 1 < copies->shape.copy_count && last->lane &&
           g_get_monotonic_time() > last->slow_micros;
}

/* With the lock held. */
static Chunk *take_ready(Copies *copies, size_t *number)
{
    while (copies->head && copies->head->ended && !copies->head->output.first)
        copies->head = copies->head->next;
    Copy *head = copies->head;
    if (!head || !is_being_read(copies, head))
        return NULL;
    if (is_full(copies, &head->output))
        ring(head->lane);
    *number = head->number;
    return chunks_take(&head->output);
}

bool copies_take(Copies *copies, const atomic_bool *wanted, Chunk **chunk, size_t *number,
                 Error *error)
{
    *chunk = NULL;
    lock(copies);
    while (!copies->failure && *wanted && !(*chunk = take_ready(copies, number)) &&
           (copies->input_ended ? copies->head != NULL : !wants_input(copies))) {
        /* Nothing signals that a copy has become slow, or that `wanted` has changed. */
        int64_t micros = g_get_monotonic_time() + START_MICROS;
        struct timespec limit = {micros / G_USEC_PER_SEC, micros % G_USEC_PER_SEC * 1000};
        pthread_cond_clockwait(&copies->changed, &copies->lock, CLOCK_MONOTONIC, &limit);
    }
    bool ok = !copies->failure;
    if (!ok)
        *error = *copies->failure;
    unlock(copies);
    return ok;
}

void copies_free(Copies *copies)
{
    if (!copies)
        return;
    lock(copies);
    copies->stopping = true;
    for (size_t i = 0; i < copies->lane_count; i++) {
        if (copies->lanes[i].process)
            process_kill(copies->lanes[i].process);
        ring(&copies->lanes[i]);
    }
    unlock(copies);
    for (size_t i = 0; i < copies->lane_count; i++) {
        pthread_join(copies->lanes[i].thread, NULL);
        close(copies->lanes[i].bell);
    }
    for (Copy *copy = copies->head; copy; copy = copy->next) {
        chunks_recycle(copies->spool, &copy->input);
        chunks_recycle(copies->spool, &copy->output);
    }
    arena_free(&copies->arena);
    memory_free(NULL, copies, sizeof *copies);
}
