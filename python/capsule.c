/* Puts a job's stream in a Python capsule. A capsule may be freed while an exception is on its way,
 * when ctypes cannot call back into Python, so this much is in C. It needs no header of Python's:
 * these functions are of the stable ABI, and the interpreter provides them. */
#include "trotter.h"

#include <stdlib.h>

void *PyCapsule_New(void *pointer, const char *name, void (*destructor)(void *capsule));
void *PyCapsule_GetPointer(void *capsule, const char *name);
void *PyErr_NoMemory(void);

static const char name[] = "arrow_array_stream";

static void free_capsule(void *capsule)
{
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, name);
    if (stream->release) /* or else it was moved out */
        stream->release(stream);
    free(stream);
}

void *stream_capsule(const struct ArrowArrayStream *stream)
{
    struct ArrowArrayStream *moved = malloc(sizeof *moved);
    if (!moved)
        return PyErr_NoMemory();
    *moved = *stream;
    return PyCapsule_New(moved, name, free_capsule);
}
