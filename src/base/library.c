#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>

static bool load(Library *library, Error *error)
{
    void *handle = dlopen(library->file, RTLD_LAZY);
    bool found = handle;
    for (size_t i = 0; found && i < library->symbol_count; i++) {
        void *address = dlsym(handle, library->symbols[i]);
        memcpy((char *)library->addresses + i * sizeof address, &address, sizeof address);
        found = address;
    }
    if (!found)
        return error_set(error, "cannot open %s, which is needed for %s: %s", library->file,
                         library->purpose, dlerror());
    if (library->start)
        library->start();
    library->is_open = true;
    return true;
}

bool library_open(Library *library, Error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (library->is_open)
        return true;
    pthread_mutex_lock(&lock);
    bool is_open = library->is_open || load(library, error);
    pthread_mutex_unlock(&lock);
    return is_open;
}
