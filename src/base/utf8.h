/* Checks UTF-8 a vector at a time: GLib's check would take longer than the rest of a scan. */
#pragma once

#include "base/str.h"

/* A zero byte is a character like any other. */
bool text_is_utf8(Str text);
