/* Java's URLDecoder and URLEncoder. An optional second argument names the character set. */
#pragma once

#include "functions/function.h"

Kernel url_decode, url_encode;
