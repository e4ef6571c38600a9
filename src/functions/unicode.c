#include "functions/unicode.h"

static Unicode unicode;

static void start(void)
{
    UErrorCode status = U_ZERO_ERROR;
    unicode.case_map = unicode.ucasemap_open("", 0, &status);
}

const Unicode *unicode_open(Error *error)
{
    static const char *const symbols[] = {UNICODE_FUNCTIONS(LIBRARY_SYMBOL)};
    static Library icu = {"libicuuc.so." U_ICU_VERSION_SHORT,
                          "letters beyond ASCII",
                          symbols,
                          LENGTH(symbols),
                          &unicode,
                          start};
    return library_open(&icu, error) ? &unicode : NULL;
}
