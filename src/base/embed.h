/* Files of the project that are built into the program, such as the hosts of other languages. */
#pragma once

/* Defines `name` as the text of the file, with a zero byte after it. `path` starts from the root of
 * the project. CMakeLists.txt lists the files that may be embedded, and those that may embed them.
 */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" TROTTER_ROOT "/" path                    \
            "\"\n.byte 0\n.popsection");                                                           \
    extern const char(name)[] __attribute__((visibility("hidden")))
