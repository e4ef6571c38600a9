#include "cluster/shipping.h"

#include "io/reader.h"

#include <fcntl.h>
#include <glib.h>
#include <link.h>
#include <unistd.h>

bool copy_to_descriptor(const InputFile *from, int to, Error *error)
{
    enum { STEP = 1 << 20 };
    Stream *stream = stream_of_file(from, READ_THROUGH, error);
    Buffer buffer = {0};
    bool ok = stream;
    for (size_t got = STEP; ok && got;) {
        got = STEP;
        ok = stream->read(stream, buffer_reserve(&buffer, STEP), &got, error) &&
             file_write(to, "a copy of a file", (Str){buffer.data, got}, error);
    }
    buffer_free(&buffer);
    stream_close(stream);
    return ok;
}

static bool is_same(const Parcel *parcel, const FileStatus *status)
{
    return status->kind == ENTRY_FILE && parcel->size == status->file.size &&
           parcel->modified_seconds == (uint64_t)status->modified_seconds;
}

/* Without a `name`, it gets one that neither Spark nor Hadoop could take for part of a URL. */
static bool add(Shipment *shipment, const char *path, const char *name, Error *error)
{
    Arena *arena = shipment->arena;
    FileStatus status;
    if (!path_is_local(path) || !path_status(arena, path, &status, &(Error){0}) ||
        status.kind != ENTRY_FILE || !status.file.regular)
        return true;
    for (size_t i = 0; i < shipment->parcels.count; i++) {
        const Parcel *parcel = &shipment->parcels.items[i];
        if (name ? strcmp(parcel->name, name) == 0
                 : strcmp(parcel->path, path) == 0 && is_same(parcel, &status))
            return true;
    }
    name = name ? str_to_c(arena, str_of(name)) : unique_name(arena);
    const char *copy = path_join(arena, shipment->folder, name);
    int file = open(copy, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);
    if (file < 0)
        return error_system(error, "cannot create '%s'", copy);
    bool ok = copy_to_descriptor(&status.file, file, error);
    close(file);
    if (ok)
        LIST_ADD(arena, shipment->parcels,
                 (Parcel){str_to_c(arena, str_of(path)), name, status.file.size,
                          (uint64_t)status.modified_seconds});
    return ok;
}

bool ship_file(Shipment *shipment, const char *path, Error *error)
{
    return add(shipment, path, NULL, error);
}

typedef struct {
    Shipment *shipment;
    Error *error;
} Packing;

/* The parts of the C library only work with the worker's own loader. */
static int add_library(struct dl_phdr_info *library, size_t size, void *state)
{
    static const char *const left[] = {"ld-",    "libc.",       "libm.",    "libdl.",    "librt.",
                                       "libnss", "libpthread.", "libmvec.", "libresolv."};
    const Packing *packing = state;
    const char *name = path_base_name(library->dlpi_name);
    bool is_shipped = *library->dlpi_name == '/' && str_starts_with(str_of(name), "lib");
    for (size_t i = 0; i < LENGTH(left); i++)
        is_shipped &= !str_starts_with(str_of(name), left[i]);
    return is_shipped && !add(packing->shipment, library->dlpi_name, name, packing->error);
}

bool ship_program(Shipment *shipment, Error *error)
{
    return add(shipment, "/proc/self/exe", SHIPPED_PROGRAM, error) &&
           !dl_iterate_phdr(add_library, &(Packing){shipment, error});
}

void shipment_put(Buffer *out, const Shipment *shipment)
{
    message_add_number(out, shipment->parcels.count);
    for (size_t i = 0; i < shipment->parcels.count; i++) {
        const Parcel *parcel = &shipment->parcels.items[i];
        put_string(out, parcel->path);
        put_string(out, parcel->name);
        put_number(out, parcel->size);
        put_number(out, parcel->modified_seconds);
    }
}

Shipment shipment_get(Arena *arena, Message *in)
{
    Shipment shipment = {arena};
    for (size_t n = message_number(in); n && !in->is_broken; n--) {
        Parcel parcel = {get_string(in)};
        parcel.name = get_string(in);
        parcel.size = get_number(in);
        parcel.modified_seconds = get_number(in);
        LIST_ADD(arena, shipment.parcels, parcel);
    }
    return shipment;
}

const char *shipment_find(const Shipment *shipment, const char *path, const char *links,
                          Error *error)
{
    Arena *arena = shipment->arena;
    for (size_t i = shipment->parcels.count; i--;) {
        const Parcel *parcel = &shipment->parcels.items[i];
        FileStatus status;
        if (strcmp(parcel->path, path) != 0)
            continue;
        if (path_status(arena, path, &status, error) && is_same(parcel, &status))
            break;
        const char *folder = path_join(arena, links, parcel->name),
                   *link = path_join(arena, folder, path_base_name(path));
        return path_make_folders(folder, error) &&
                       (path_exists(link) ||
                        symlink(path_join(arena, shipment->folder, parcel->name), link) == 0 ||
                        error_system(error, "cannot create '%s'", link))
                   ? link
                   : NULL;
    }
    return path;
}

const char *folder_or_here(Arena *arena, const char *folder)
{
    char *found = g_canonicalize_filename(
        path_is_local(folder) && path_is_folder(folder) ? folder : ".", NULL);
    folder = str_to_c(arena, str_of(found));
    g_free(found);
    return folder;
}
