#include "functions/unicode.h"

#include <dlfcn.h>
#include <glib.h>
#include <pthread.h>

static const char library_name[] = "libicuuc.so." U_ICU_VERSION_SHORT;
static Unicode unicode;

static void load(void)
{
    void *library = dlopen(library_name, RTLD_LAZY);
    if (!library)
        return;
#define FIND(name) unicode.name = dlsym(library, G_STRINGIFY(name));
    UNICODE_FUNCTIONS(FIND)
    UErrorCode status = U_ZERO_ERROR;
    unicode.case_map = unicode.ucasemap_open("", 0, &status);
}

const Unicode *unicode_open(Error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (unicode.case_map)
        return &unicode;
    error_set(error, "cannot open %s, which this needs for text beyond ASCII", library_name);
    error_hint(error, "Install ICU %s.", U_ICU_VERSION_SHORT);
    return NULL;
}
