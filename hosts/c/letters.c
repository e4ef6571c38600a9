/* Added to the C of a script after that is preprocessed, so it has no directives.
 *
 * <ctype.h> finds its tables by a call, and again after each write to a char. These definitions
 * make their addresses constants. support.c fills the tables, which start at the character -128. */

extern unsigned short trotter_classes[] __attribute__((visibility("hidden")));
extern int trotter_uppers[] __attribute__((visibility("hidden")));
extern int trotter_lowers[] __attribute__((visibility("hidden")));

const unsigned short *const trotter_class_of = trotter_classes + 128;
const int *const trotter_upper_of = trotter_uppers + 128;
const int *const trotter_lower_of = trotter_lowers + 128;

extern __inline __attribute__((gnu_inline)) const unsigned short **__ctype_b_loc(void)
{
    return (const unsigned short **)&trotter_class_of;
}
extern __inline __attribute__((gnu_inline)) const int **__ctype_toupper_loc(void)
{
    return (const int **)&trotter_upper_of;
}
extern __inline __attribute__((gnu_inline)) const int **__ctype_tolower_loc(void)
{
    return (const int **)&trotter_lower_of;
}
