/* Makes every allocation in the process succeed or end the run with a message, as our own do.
 * Libraries differ on a refusal: GLib and GMP abort, yajl crashes, and others report it as damage
 * to their input. These functions stand in front of the C library's, or of a preloaded allocator's.
 */
#include "base/memory.h"

#include <dlfcn.h>
#include <stdlib.h>

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* which have their own */

#define NEXT(name)                                                                                 \
    ({                                                                                             \
        static void *_Atomic next;                                                                 \
        if (UNLIKELY(!next))                                                                       \
            next = dlsym(RTLD_NEXT, #name);                                                        \
        (__typeof__(name) *)next;                                                                  \
    })

static void *checked(void *block, size_t size)
{
    if (UNLIKELY(!block) && size)
        memory_exhausted(size);
    return block;
}

void *malloc(size_t size) { return checked(NEXT(malloc)(size), size); }
void *calloc(size_t count, size_t size) { return checked(NEXT(calloc)(count, size), count * size); }
void *realloc(void *block, size_t size) { return checked(NEXT(realloc)(block, size), size); }

#endif
